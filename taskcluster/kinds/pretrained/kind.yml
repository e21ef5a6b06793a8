title: Fetch a pretrained model
loader: mtgraph_taskgraph.loader:steps
step: pretrained
kind-dependencies: [docker-image]

tasks:
  "{pair}{model.suffix}":
    description: Fetch a trained model
    for-each: {model: pretrained-models}
    uses:
      source: "{model.family.source}"
    settings: "{model.settings}"
    files: "{model.files}"
    online: "{model.is-remote}"
    worker: {hours: 2, image: "{model.family.image}"}
