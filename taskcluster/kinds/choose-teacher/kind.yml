title: Choose the best teacher
loader: mtgraph_taskgraph.loader:steps
step: choose-teacher
kind-dependencies: [docker-image, train-teacher]

tasks:
  "{pair}":
    description: Choose the teacher that did best on validation
    only-if: ensemble
    settings:
      teachers: "{ensemble}"
    inputs:
      - task: "{model.task}"
        for-each: {model: teachers}
        into: "{model.name}"
        files: [model, stats.json]
    worker: {hours: 1}
