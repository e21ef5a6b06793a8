title: Write the report
loader: mtgraph_taskgraph.loader:steps
step: report
kind-dependencies:
  [docker-image, dataset, clean, bicleaner, merge, pretrained, train-teacher, choose-teacher,
   reward-model, rl-finetune, evaluate, lookup, gate]

tasks:
  "{pair}":
    description: Write the report
    reads-run-record: true
    settings:
      src: "{src}"
      trg: "{trg}"
      training-sets: "{training-set-names}"
      test-sets: "{test-set-names}"
      models: "{reported-models}"
      candidates: "{candidates}"
      reused: "{reused}"
    inputs:
      - task: "{kind}-{dataset.slug}"
        for-each: {kind: data-kinds, dataset: training-sets}
        into: "{kind}/{dataset.index}"
        files: [stats.json]
      - task: merge-{pair}
        for-each: {test: test-sets}
        into: merge
        files: [stats.json, "test-{test.index}.{src}.zst", "test-{test.index}.{trg}.zst"]
      - task: "{model.task}"
        for-each: {model: models}
        into: "{model.name}"
        files: [stats.json]
      - task: evaluate-{model.slug}-{test.slug}
        for-each: {model: models, test: test-sets}
        into: "{model.name}/{test.index}"
        files: [metrics.json, hypotheses.txt, sentences.safetensors]
      - task: lookup-{test.slug}
        for-each: {test: test-sets}
        into: lookup/{test.index}
        files: [systems, closeness.json]
      - {task: "reward-model-{pair}", only-if: preference-sets, into: reward-model, files: [stats.json]}
      - {task: "choose-teacher-{pair}", only-if: ensemble, into: choose-teacher, files: [stats.json]}
      - {task: "gate-{pair}", only-if: gate, files: [gate.json]}
    worker: {hours: 1, check-text: summary.md, final-model: "{final-task}"}
