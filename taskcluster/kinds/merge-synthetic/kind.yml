title: Check the synthetic pairs
loader: mtgraph_taskgraph.loader:steps
step: merge-synthetic
kind-dependencies: [docker-image, merge, merge-mono, back-translate]

tasks:
  "{synthetic.name}":
    description: Pair the {synthetic.text.language} text with its translations, and drop the bad pairs
    pair: "{synthetic.pair}"
    for-each: {synthetic: back-translation.synthetic}
    settings: {src: "{synthetic.corpus.src}", trg: "{synthetic.corpus.trg}"}
    inputs:
      - files: {text.zst: "{synthetic.text.file}"}
      - task: back-translate-{shard.name}
        for-each: {shard: synthetic.shards}
        into: shards/{position}
        files: [hypotheses.zst]
      - for-each: {corpus: data.reserved}
        files: {"reserved/{position}/corpus": "{corpus}"}
    worker: {hours: 8}
