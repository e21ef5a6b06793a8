title: Translate a test set
loader: mtgraph_taskgraph.loader:steps
kind-dependencies: [docker-image, merge, train-teacher, rl-finetune]

tasks:
  "{model.slug}-{test.slug}":
    description: Translate {test.name} with the {model.name} model
    for-each: {model: models, test: test-sets}
    settings:
      beam-size: "{decoding.beam-size}"
    inputs:
      - task: "{model.task}"
        files: [model]
      - task: merge-{pair}
        files:
          source.zst: test-{test.index}.{src}.zst
    resources: {cores: share}
    worker: {hours: 4}
