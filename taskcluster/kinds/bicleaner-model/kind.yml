title: Prepare a scorer
loader: mtgraph_taskgraph.loader:steps
step: bicleaner-model
kind-dependencies: [docker-image, toolchain, bicleaner-sample]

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
      - task: "{scorer.drawn.task}"
        files: {sample: "{scorer.drawn}", origin.json: origin.json}
    worker: {hours: 6}
