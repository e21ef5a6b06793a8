title: Read a dataset
loader: mtgraph_taskgraph.loader:steps
step: dataset-mono
kind-dependencies: [docker-image]
shown-as: [dataset]

tasks:
  "{set.dataset.slug}":
    description: Read the sentences of {set.dataset.name}
    pair: null
    for-each: {set: data.monolingual-sets}
    shown-as: dataset
    uses: "{set.dataset.modules}"
    settings: "{set.dataset.settings}"
    files: "{set.dataset.files}"
    online: "{set.dataset.is-online}"
    worker: {hours: 8}
