title: Score pairs
loader: mtgraph_taskgraph.loader:steps
kind-dependencies: [docker-image, clean, bicleaner-model]

tasks:
  "{dataset.slug}":
    description: Score the pairs of {dataset.name}
    for-each: {dataset: training-sets}
    only-if: dataset.threshold
    uses:
      scorer: "{scorer}"
    settings:
      src: "{src}"
      trg: "{trg}"
    inputs:
      - task: bicleaner-model-{pair}
        files: [scorer]
      - task: clean-{dataset.slug}
        files: ["corpus.{src}.zst", "corpus.{trg}.zst"]
    worker: {hours: 20}
