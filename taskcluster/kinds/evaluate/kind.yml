title: Score translations
loader: mtgraph_taskgraph.loader:steps
step: evaluate
kind-dependencies: [docker-image, toolchain, metric-model, merge, decode]

tasks:
  "{model.slug}-{test.slug}":
    description: Score the {model.name} model on {test.name}
    for-each: {model: models, test: test-sets}
    toolchains: "{evaluation.toolchains}"
    settings:
      trg: "{trg}"
      model: "{model.name}"
      dataset: "{test.name}"
      metrics: "{evaluation.metrics}"
      limit: "{test.references-limit}"
    files: "{test.references}"
    inputs:
      - task: decode-{model.slug}-{test.slug}
        files: [hypotheses.txt]
      - task: merge-{pair}
        files:
          source.zst: test-{test.index}.{src}.zst
          reference.zst: test-{test.index}.{trg}.zst
      - task: "{evaluation.comet-task}"
        only-if: evaluation.comet-task
        files: {comet: judge}
    resources: "{evaluation.resources}"
    worker: {hours: 2}
