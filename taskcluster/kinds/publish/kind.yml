title: Publish the model
loader: mtgraph_taskgraph.loader:steps
step: publish
kind-dependencies:
  [docker-image, merge, pretrained, train-teacher, choose-teacher, rl-finetune, export, gate, report]

tasks:
  "{pair}":
    description: Publish the model that passed the gate
    only-if: publish
    reads-run-record: true
    acts-outside: true
    settings: "{publish.settings}"
    inputs:
      - {task: "{final-task}", into: release, files: [model]}
      - {task: "gate-{pair}", into: release, files: [gate.json]}
      - task: report-{pair}
        into: release
        files: {README.md: model-card.md, report.html: report.html}
      - task: export-{pair}
        only-if: export.formats
        into: release/exports
        files: "{export.formats}"
      - task: merge-{pair}
        for-each: {name: publish.corpora}
        into: release/corpora
        files: ["{name}.{src}.zst", "{name}.{trg}.zst"]
    online: true
    worker: {hours: 4, secret: publish}
