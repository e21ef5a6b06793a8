title: Judge the best model
loader: mtgraph_taskgraph.loader:steps
step: gate
kind-dependencies: [docker-image, models, choose-variant, evaluate]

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
        files: [sentences.safetensors]
    worker: {hours: 1}
