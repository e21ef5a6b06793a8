title: Export the model
loader: mtgraph_taskgraph.loader:steps
step: export
kind-dependencies: [docker-image, models, choose-variant, evaluate]

tasks:
  "{pair}":
    description: Write the final model in the forms that other programs load
    variants: best
    only-if: export-formats
    uses:
      exporter: "{exported-model.family.exporter}"
    settings: {formats: "{export-formats}", int8: "{config.export.int8}", model: "{exported-model.name}"}
    inputs:
      - files: {model: "{exported-model.folder}"}
      - task: evaluate-{exported-model.slug}-{test.slug}
        for-each: {test: data.test-sets}
        into: scores/{exported-model.name}/{test.index}
        files: [metrics.json]
      # The model may be any teacher of an ensemble.
      - task: evaluate-{model.slug}-{test.slug}
        for-each: {model: final-stage.models, test: data.test-sets}
        only-if: final-stage.ensemble
        unless: tuning
        into: scores/{model.name}/{test.index}
        files: [metrics.json]
      - task: choose-teacher-{pair}
        only-if: final-stage.ensemble
        unless: tuning
        into: choose-teacher
        files: [stats.json]
    worker: {hours: 1, image: "{exported-model.family.image}"}
