title: Translate a test set
loader: mtgraph_taskgraph.loader:steps
step: translate
kind-dependencies: [docker-image, toolchain, merge, pretrained, train-teacher, rl-finetune]

tasks:
  "{model.slug}-{test.slug}":
    description: Translate {test.name} with the {model.name} model
    for-each: {model: models, test: test-sets}
    uses:
      decoder: "{model.decoder.module}"
    toolchains: "{model.decoder.toolchains}"
    settings:
      beam-size: "{decoding.beam-size}"
      int8: "{decoding.int8}"
      marian-args: "{marian-args.decoding-teacher}"
    inputs:
      - task: "{model.task}"
        files: [model]
      - task: merge-{pair}
        files:
          source.zst: test-{test.index}.{src}.zst
    resources: {cores: share, gpus: "{model.decoder.gpus}"}
    worker: {hours: 4, image: "{model.decoder.image}"}
