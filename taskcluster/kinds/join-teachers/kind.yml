title: Join the teachers
loader: mtgraph_taskgraph.loader:steps
step: join-teachers
kind-dependencies: [docker-image, train-teacher]

tasks:
  "{pair}":
    description: Make one model of the teachers, in which they translate together
    only-if: joined-teachers
    settings: {src: "{src}", trg: "{trg}"}
    inputs:
      - for-each: {training: teacher.trainings}
        files: {"members/{position}": "{training.model.folder}"}
    worker: {hours: 1}
