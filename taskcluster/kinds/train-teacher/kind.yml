title: Train the teacher
loader: mtgraph_taskgraph.loader:steps
step: train
kind-dependencies: [docker-image, toolchain, tokenize, vocab, pretrained]

tasks:
  "{pair}{model.suffix}":
    description: Train the translation model
    for-each: {model: teachers}
    uses: "{engine.modules}"
    toolchains: "{engine.toolchains}"
    settings:
      src: "{src}"
      trg: "{trg}"
      seed: "{model.seed}"
      recipes: "{recipes}"
      best-model: "{best-model}"
      marian-args: "{marian-args.training-teacher}"
    inputs:
      - task: tokenize-{pair}{model.tokens-suffix}
        files: [tokens]
      - task: vocab-{pair}
        only-if: vocab-files
        into: start
        files: "{vocab-files}"
      - task: pretrained-{pair}
        only-if: start
        files: {start: model}
    resources:
      cores: all
      gpus: all
      processes: "{resources.processes}"
      loader-workers: "{loader-workers}"
    worker: {hours: 23, class: standard, resumes: true}
