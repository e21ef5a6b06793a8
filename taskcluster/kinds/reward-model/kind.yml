title: Learn a reward
loader: mtgraph_taskgraph.loader:steps
step: reward-model
kind-dependencies: [docker-image, dataset, metric-model]

tasks:
  "{pair}":
    description: Learn a reward from preferences
    only-if: preference-sets
    settings:
      src: "{src}"
      trg: "{trg}"
      seed: "{seed}"
      held-out: "{held-out-preferences}"
    inputs:
      - task: "{encoder-task}"
        files: {encoder: judge}
      - task: dataset-{dataset.slug}
        for-each: {dataset: preference-sets}
        into: preferences/{dataset.index}
        files: ["corpus.{src}.zst", "corpus.{trg}.zst"]
    resources: {cores: share, gpus: one}
    worker: {hours: 4}
