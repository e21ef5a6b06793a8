title: Merge the monolingual sets
loader: mtgraph_taskgraph.loader:steps
step: merge-mono
kind-dependencies: [docker-image, clean-mono, score-mono, merge]

tasks:
  "{mono.language}":
    description: Join the {mono.language} sets, without duplicates and without known sentences
    pair: null
    for-each: {mono: data.monolingual}
    settings:
      src: "{src}"
      trg: "{trg}"
      language: "{mono.language}"
      min-fluencies: "{mono.sets.*.min-fluency}"
      max-sentences: "{mono.max-sentences}"
    files: "{data.further-references}"
    inputs:
      - task: "{set.cleaned.task}"
        for-each: {set: mono.sets}
        into: sets/{position}
        files: [text.zst, losses.json]
      - task: score-mono-{set.dataset.slug}
        for-each: {set: mono.sets}
        only-if: set.min-fluency
        into: sets/{position}
        files: [scores.zst]
      - {task: "{data.merged.task}", files: {parallel.zst: "corpus.{mono.language}.zst"}}
      - for-each: {corpus: data.reserved}
        files: {"reserved/{position}/corpus": "{corpus}"}
    worker: {hours: 6}
