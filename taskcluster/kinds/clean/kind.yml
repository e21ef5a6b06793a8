title: Clean a training set
loader: mtgraph_taskgraph.loader:steps
step: clean
kind-dependencies: [docker-image, dataset]

tasks:
  "{dataset.slug}":
    description: Normalise and filter {dataset.name}
    for-each: {dataset: training-sets}
    settings:
      src: "{src}"
      trg: "{trg}"
      rules: "{dataset.rules}"
      held-out: "{dataset.candidates}"
    inputs:
      - task: dataset-{dataset.slug}
        files: ["corpus.{src}.zst", "corpus.{trg}.zst", size.json]
    resources: {cores: share}
    worker: {hours: 6}
