title: Publish the model
loader: mtgraph_taskgraph.loader:steps
step: publish
kind-dependencies: [docker-image, merge, lineage, models, choose-variant, export, gate, report]

tasks:
  "{pair}":
    description: Publish the model that passed the gate
    variants: best
    only-if: publishes
    reads-run-record: true
    acts-outside: true
    settings: {location: "{publish-location}", version: "{config.publish.version}"}
    inputs:
      - files: {release/model: "{final-model.folder}"}
      - {task: "gate-{pair}", into: release, files: [gate.json]}
      - task: report-{pair}
        into: release
        files: {README.md: model-card.md, report.html: report.html}
      - task: export-{pair}
        only-if: export-formats
        into: release/exports
        files: "{export-formats}"
      - task: lineage-{pair}
        only-if: evaluation.publishes-lineage
        into: release/lineage
        files: "{evaluation.lineage-files}"
      - for-each: {corpus: published-corpora}
        files: {"release/corpora/{corpus.name}": "{corpus}"}
    online: true
    worker: {hours: 4, secret: publish}
