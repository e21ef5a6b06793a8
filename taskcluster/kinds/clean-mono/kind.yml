title: Clean a monolingual set
loader: mtgraph_taskgraph.loader:steps
step: clean-mono
kind-dependencies: [docker-image, dataset]

tasks:
  "{set.dataset.slug}":
    description: Normalise and filter {set.dataset.name}
    pair: null
    for-each: {set: data.monolingual-sets}
    settings: {language: "{set.language}", rules: "{set.rules}"}
    inputs:
      - files: {text.zst: "{set.raw.file}"}
    resources: {cores: share}
    worker: {hours: 6}
