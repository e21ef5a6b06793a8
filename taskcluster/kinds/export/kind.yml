title: Export the model
loader: mtgraph_taskgraph.loader:steps
step: export
kind-dependencies: [docker-image, models, choose-variant]

tasks:
  "{pair}":
    description: Write the final model in the forms that other programs load
    variants: best
    only-if: export-formats
    uses:
      exporter: "{final-model.family.exporter}"
    settings: {formats: "{export-formats}", int8: "{config.export.int8}"}
    inputs:
      - files: {model: "{final-model.folder}"}
    worker: {hours: 1, image: "{final-model.family.image}"}
