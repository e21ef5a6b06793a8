title: Align words
loader: mtgraph_taskgraph.loader:steps
step: align
kind-dependencies: [docker-image, toolchain, tokenize-student, vocab-student, pretrained]

tasks:
  "{pair}":
    description: Link the words of each distilled pair
    only-if: student
    uses:
      aligner: "{student.aligner}"
    toolchains: "{student.aligner-toolchains}"
    settings: {src: "{src}", trg: "{trg}", seed: "{config.experiment.seed}"}
    inputs:
      - files: {tokens: "{student.training.tokens.folder}"}
      - files: "{student.training.tokens.start}"
    resources: {cores: share}
    worker: {hours: 23}
