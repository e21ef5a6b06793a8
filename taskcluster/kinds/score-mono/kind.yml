title: Score fluency
loader: mtgraph_taskgraph.loader:steps
step: score-mono
kind-dependencies: [docker-image, toolchain, clean-mono, bicleaner-model]

tasks:
  "{set.dataset.slug}":
    description: Score the fluency of the sentences of {set.dataset.name}
    pair: null
    for-each: {set: data.monolingual-sets}
    only-if: set.min-fluency
    toolchains: [kenlm]
    settings: {src: "{src}", trg: "{trg}", language: "{set.language}"}
    inputs:
      - {task: bicleaner-model-fluency, files: [scorer]}
      - files: {text.zst: "{set.cleaned.file}"}
    worker: {hours: 18}
