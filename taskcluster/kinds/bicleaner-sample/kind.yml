title: Sample pairs for a scorer
loader: mtgraph_taskgraph.loader:steps
step: bicleaner-sample
kind-dependencies: [docker-image, clean]

tasks:
  "{scorer.name}":
    description: Draw the pairs that the {scorer.name} scorer learns from
    pair: null
    for-each: {scorer: data.scorers}
    unless: scorer.model
    settings:
      src: "{src}"
      trg: "{trg}"
      sample: "{scorer.sample}"
      enough-pairs: "{scorer.enough-pairs}"
    inputs:
      - for-each: {set: scorer.learns-from}
        into: train/{set.dataset.index}
        files: {corpus: "{set.cleaned}"}
    worker: {hours: 2}
