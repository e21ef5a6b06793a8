title: Read a dataset
loader: mtgraph_taskgraph.loader:steps
step: dataset
kind-dependencies: [docker-image]

tasks:
  "{dataset.slug}":
    description: Read {dataset.name}
    for-each: {dataset: all-sets}
    uses: "{dataset.modules}"
    settings:
      src: "{src}"
      trg: "{trg}"
      address: "{dataset.address}"
      urls: "{dataset.urls}"
      reading: "{dataset.reading}"
      modifier: "{dataset.modifier}"
      sha256: "{dataset.sha256}"
      limit: "{dataset.limit}"
    files: "{dataset.files}"
    online: "{dataset.is-remote}"
    worker: {hours: 4}
