title: Score translations
loader: mtgraph_taskgraph.loader:steps
kind-dependencies: [docker-image, merge, decode]

tasks:
  "{model.slug}-{test.slug}":
    description: Score the {model.name} model on {test.name}
    for-each: {model: models, test: test-sets}
    settings:
      trg: "{trg}"
      model: "{model.name}"
      dataset: "{test.name}"
    inputs:
      - task: decode-{model.slug}-{test.slug}
        files: [hypotheses.txt]
      - task: merge-{pair}
        files:
          reference.zst: test-{test.index}.{trg}.zst
    worker: {hours: 1}
