title: Choose the best teacher
loader: mtgraph_taskgraph.loader:steps
step: choose-teacher
kind-dependencies: [docker-image, train-teacher]

tasks:
  "{pair}":
    description: Choose the teacher that did best on validation
    only-if: teacher-ensemble
    settings:
      teachers: "{teacher-ensemble}"
    inputs:
      - for-each: {training: teacher.trainings}
        into: "{training.model.name}"
        files: {model: "{training.model.folder}", stats.json: "{training.model.stats}"}
    worker: {hours: 1}
