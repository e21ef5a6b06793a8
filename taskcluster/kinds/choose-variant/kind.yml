title: Rank the variants
loader: mtgraph_taskgraph.loader:steps
step: choose-variant
kind-dependencies: [docker-image, merge, models, decode, evaluate]

tasks:
  "{pair}":
    description: Rank the variants of the sweep on validation, and pass on the best model
    only-if: validation-trial
    variants: all
    settings:
      src: "{src}"
      trg: "{trg}"
      variants: "{swept-values}"
      metric: "{ranking-metric}"
      test-sets: "{data.test-sets.*.name}"
    inputs:
      - task: decode-{validation-trial.name}
        files: {hypotheses.txt: hypotheses.txt, devtest: "{data.devtest}", model: "{final-model.folder}"}
      - for-each: {test: data.test-sets}
        files: {"test-{test.index}": "{test.corpus}"}
      - for-each: {model: candidates}
        files: {"models/{model.name}/stats.json": "{model.stats}"}
      - task: evaluate-{model.slug}-{test.slug}
        for-each: {model: candidates, test: data.test-sets}
        into: models/{model.name}/{test.index}
        files: [sentences.safetensors]
    worker: {hours: 2}
