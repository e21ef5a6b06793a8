title: Learn a reward
loader: mtgraph_taskgraph.loader:steps
step: reward-model
kind-dependencies: [docker-image, dataset, metric-model]

tasks:
  "{pair}":
    description: Learn a reward from preferences
    only-if: data.given.preferences
    settings:
      src: "{src}"
      trg: "{trg}"
      seed: "{config.experiment.seed}"
      held-out: "{data.held-out-preferences}"
    inputs:
      - files: {encoder: "{preferences-encoder.folder}"}
      - for-each: {dataset: data.given.preferences}
        files: {"preferences/{dataset.index}/corpus": "{dataset.corpus}"}
    resources: {cores: share, gpus: one}
    worker: {hours: 4}
