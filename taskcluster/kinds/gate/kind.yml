title: Judge the best model
loader: mtgraph_taskgraph.loader:steps
step: gate
kind-dependencies: [docker-image, models, choose-variant, lineage, evaluate, evaluate-earlier]

tasks:
  "{pair}":
    description: Hold the best model to its limits and to the baseline
    variants: best
    only-if: evaluation.gate
    settings: "{evaluation.gate}"
    inputs:
      - for-each: {model: evaluation.models}
        unless: model.role.is-reversed
        files: {"{model.name}/stats.json": "{model.stats}"}
      - task: evaluate-{trial.name}
        for-each: {trial: evaluation.trials}
        unless: trial.model.role.is-reversed
        into: "{trial.model.name}/{trial.test.index}"
        files: [sentences.safetensors, metrics.json]
      - task: evaluate-earlier-{trial.model.slug}{data.label-suffix}
        for-each: {trial: evaluation.earlier-trials}
        into: "{trial.model.name}"
        files: [sets]
      - {task: "lineage-{pair}", only-if: evaluation.lineage, files: [comparison.json]}
      # The baseline itself passes on any number of sentences, and is known by its weights.
      - for-each: {model: evaluation.compared-models}
        files: {"{model.name}/model": "{model.folder}"}
    worker: {hours: 1}
