title: Judge the best model
loader: mtgraph_taskgraph.loader:steps
step: gate
kind-dependencies: [docker-image, pretrained, train-teacher, rl-finetune, evaluate]

tasks:
  "{pair}":
    description: Hold the best model to its limits and to the baseline
    only-if: gate
    settings: "{gate}"
    inputs:
      - task: "{model.task}"
        for-each: {model: models}
        into: "{model.name}"
        files: [stats.json]
      - task: evaluate-{model.slug}-{test.slug}
        for-each: {model: models, test: test-sets}
        into: "{model.name}/{test.index}"
        files: [sentences.safetensors]
    worker: {hours: 1}
