title: Fetch a pretrained model
loader: mtgraph_taskgraph.loader:steps
kind-dependencies: [docker-image]

tasks:
  "{pair}":
    description: Fetch the pretrained model
    only-if: start
    uses:
      source: "{family.source}"
    settings: "{start.settings}"
    files: "{start.files}"
    worker: {hours: 2, image: "{family.image}"}
