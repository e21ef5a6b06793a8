title: Export the model
loader: mtgraph_taskgraph.loader:steps
step: export
kind-dependencies: [docker-image, pretrained, train-teacher, choose-teacher, rl-finetune]

tasks:
  "{pair}":
    description: Write the final model in the forms that other programs load
    only-if: export.formats
    uses:
      exporter: "{family.exporter}"
    settings: "{export}"
    inputs:
      - task: "{final-task}"
        files: [model]
    worker: {hours: 1, image: "{family.image}"}
