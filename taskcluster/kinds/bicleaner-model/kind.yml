title: Prepare a scorer
loader: mtgraph_taskgraph.loader:steps
step: bicleaner-model
kind-dependencies: [docker-image, toolchain, clean]

tasks:
  "{scorer.name}":
    description: Train the {scorer.name} scorer
    pair: null
    for-each: {scorer: data.scorers}
    unless: scorer.model
    uses:
      scorer: "{scorer.member.module}"
    toolchains: "{scorer.member.toolchains}"
    settings: {src: "{src}", trg: "{trg}", sample: "{scorer.sample}"}
    inputs:
      - for-each: {set: scorer.learns-from}
        into: train/{set.dataset.index}
        files: {corpus: "{set.cleaned}"}
    worker: {hours: 6}
