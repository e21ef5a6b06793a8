title: Translate a test set
loader: mtgraph_taskgraph.loader:steps
step: translate
kind-dependencies: [docker-image, toolchain, dataset, merge, lineage, models]

tasks:
  "{trial.name}":
    description: Translate {trial.test.name} with the {trial.model.name} model
    pair: "{trial.corpus.pair}"
    for-each: {trial: decodings}
    uses: "{trial.modules}"
    endpoint: "{trial.model.endpoint}"
    toolchains: "{trial.toolchains}"
    settings: "{trial.settings}"
    inputs:
      - files: {model: "{trial.model.folder}", source.zst: "{trial.corpus.source}"}
      - files: "{trial.given-glossary}"
    resources: "{trial.resources}"
    # Only torch decodes an SSRU, and whether a fetched model has one is not known beforehand.
    worker: {hours: 4, image: train}
