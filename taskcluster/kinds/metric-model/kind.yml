title: Fetch a metric's model
loader: mtgraph_taskgraph.loader:steps
step: metric-model
kind-dependencies: [docker-image]

tasks:
  "{judge.slug}":
    description: Fetch a model that judges translations
    for-each: {judge: judges}
    settings: "{judge.settings}"
    files: "{judge.files}"
    online: true # even a folder: a COMET model names its tokenizer on the Hub
    worker: {hours: 2}
