title: Write the report
loader: mtgraph_taskgraph.loader:steps
kind-dependencies:
  [docker-image, clean, bicleaner, merge, pretrained, train-teacher, rl-finetune, evaluate]

tasks:
  "{pair}":
    description: Write the report
    reads-run-record: true
    settings:
      src: "{src}"
      trg: "{trg}"
      training-sets: "{training-set-names}"
      models: "{model-names}"
    inputs:
      - task: clean-{dataset.slug}
        for-each: {dataset: training-sets}
        into: clean/{dataset.index}
        files: [stats.json]
      - task: bicleaner-{dataset.slug}
        for-each: {dataset: training-sets}
        into: bicleaner/{dataset.index}
        files: [stats.json]
      - task: merge-{pair}
        into: merge
        files: [stats.json]
      - task: "{model.task}"
        for-each: {model: models}
        into: "{model.name}"
        files: [stats.json]
      - task: evaluate-{model.slug}-{test.slug}
        for-each: {model: models, test: test-sets}
        into: "{model.name}/scores/{test.index}"
        files: [metrics.json]
    worker: {hours: 1, check-text: summary.md}
