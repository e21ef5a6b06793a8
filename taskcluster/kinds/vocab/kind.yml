title: Learn the vocabulary
loader: mtgraph_taskgraph.loader:steps
step: vocab
kind-dependencies: [docker-image, merge]

tasks:
  "{pair}":
    description: Learn the SentencePiece vocabulary
    only-if: vocab-files
    settings:
      src: "{src}"
      trg: "{trg}"
      seed: "{seed}"
      size: "{vocab-size}"
      split: "{experiment.spm-vocab-split}"
      sample-size: "{experiment.spm-sample-size}"
    inputs:
      - task: merge-{pair}
        files: ["corpus.{src}.zst", "corpus.{trg}.zst"]
    worker: {hours: 4}
