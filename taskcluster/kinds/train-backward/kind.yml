title: Train the backward model
loader: mtgraph_taskgraph.loader:steps
step: train
kind-dependencies: [docker-image, toolchain, tokenize, vocab, pretrained]

tasks:
  "{training.name}":
    description: Train a model from the target language to the source
    pair: "{training.pair}"
    for-each: {training: trainings.backward}
    uses: "{training.modules}"
    toolchains: "{training.toolchains}"
    settings: "{training.settings}"
    inputs:
      - files: {tokens: "{training.tokens.folder}"}
      - files: "{training.tokens.start}"
    resources: {cores: all, gpus: all}
    worker: {hours: 23, class: standard, resumes: true}
