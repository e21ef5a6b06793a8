title: Fetch an earlier model's data
loader: mtgraph_taskgraph.loader:steps
step: earlier-data
kind-dependencies: [docker-image]

tasks:
  "{earlier.name}":
    description: Fetch what an earlier model was trained and tested on
    for-each: {earlier: evaluation.earlier-data}
    settings: "{earlier.settings}"
    files: "{earlier.files}"
    online: "{earlier.is-online}"
    worker: {hours: 4}
