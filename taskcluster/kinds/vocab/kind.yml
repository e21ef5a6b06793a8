title: Learn the vocabulary
loader: mtgraph_taskgraph.loader:steps
step: vocab
kind-dependencies: [docker-image, merge, merge-mono]

tasks:
  "{corpus.src}-{corpus.trg}":
    description: Learn the SentencePiece vocabulary
    pair: null
    for-each: {corpus: vocabularies}
    settings:
      src: "{corpus.src}"
      trg: "{corpus.trg}"
      seed: "{config.experiment.seed}"
      size: "{config.experiment.spm-vocab-size}"
      split: "{config.experiment.spm-vocab-split}"
      sample-size: "{config.experiment.spm-sample-size}"
    inputs:
      - files: {corpus: "{corpus}"}
      - for-each: {mono: data.monolingual}
        only-if: mono.is-for-teachers
        files: {"mono/{mono.language}.zst": "{mono.text.file}"}
    worker: {hours: 4}
