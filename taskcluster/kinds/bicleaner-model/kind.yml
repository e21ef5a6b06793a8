title: Train the scorer
loader: mtgraph_taskgraph.loader:steps
kind-dependencies: [docker-image, clean]

tasks:
  "{pair}":
    description: Train the scorer of sentence pairs
    only-if: any-set-is-scored
    uses:
      scorer: "{scorer}"
    settings:
      src: "{src}"
      trg: "{trg}"
      seed: "{seed}"
      sample-size: "{experiment.bicleaner.sample-size}"
    inputs:
      - task: clean-{dataset.slug}
        for-each: {dataset: training-sets}
        only-if: dataset.teaches-scorer
        into: train/{dataset.index}
        files: ["corpus.{src}.zst", "corpus.{trg}.zst"]
    worker: {hours: 6}
