title: Score pairs
loader: mtgraph_taskgraph.loader:steps
step: bicleaner-score
kind-dependencies: [docker-image, toolchain, clean, bicleaner-model]

tasks:
  "{scoring.slug}":
    description: Score the pairs of {scoring.dataset.name} with {scoring.scorer.name}
    for-each: {scoring: scorings}
    uses:
      scorer: "{scoring.scorer.module}"
    toolchains: "{scoring.scorer.toolchains}"
    settings:
      src: "{src}"
      trg: "{trg}"
    inputs:
      - task: bicleaner-model-{scoring.scorer.name}
        files: [scorer]
      - task: clean-{scoring.dataset.slug}
        files: ["corpus.{src}.zst", "corpus.{trg}.zst"]
    resources: "{scoring.scorer.resources}"
    worker: {hours: 18}
