title: Read a dataset
loader: mtgraph_taskgraph.loader:steps
step: dataset
kind-dependencies: [docker-image]

tasks:
  "{dataset.slug}":
    description: Read {dataset.name}
    pair: null
    for-each: {dataset: data.parallel-datasets}
    uses: "{dataset.modules}"
    settings: "{dataset.settings}"
    files: "{dataset.files}"
    online: "{dataset.is-online}"
    worker: {hours: 4}
