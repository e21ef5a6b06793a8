title: Translate a test set
loader: mtgraph_taskgraph.loader:steps
step: translate
kind-dependencies: [docker-image, toolchain, merge, lineage, models]

tasks:
  "{trial.name}":
    description: Translate {trial.test.name} with the {trial.model.name} model
    pair: "{trial.corpus.pair}"
    for-each: {trial: decodings}
    uses:
      decoder: "{trial.decoder}"
    toolchains: "{trial.toolchains}"
    settings:
      beam-size: "{config.decoding.beam-size}"
      int8: "{config.decoding.int8}"
      marian-args: "{config.marian-args.decoding-teacher}"
    inputs:
      - files: {model: "{trial.model.folder}", source.zst: "{trial.corpus.source}"}
    resources: "{trial.resources}"
    worker: {hours: 4, image: "{trial.model.family.image}"}
