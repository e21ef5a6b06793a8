title: Add the memory
loader: mtgraph_taskgraph.loader:steps
step: add-memory
kind-dependencies: [docker-image, merge, pretrained, train-teacher, choose-teacher, rl-finetune]

tasks:
  "{pair}":
    description: Give the model its training pairs as a translation memory
    only-if: config.memory
    settings: {src: "{src}", trg: "{trg}", max-pairs: "{config.memory.max-pairs}"}
    inputs:
      - files: {model: "{exported-model.folder}", corpus: "{data.merged}"}
    worker: {hours: 2}
