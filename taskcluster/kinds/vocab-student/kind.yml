title: Learn the student's vocabulary
loader: mtgraph_taskgraph.loader:steps
step: vocab
kind-dependencies: [docker-image, merge-distilled]

tasks:
  "{pair}":
    description: Learn the student's SentencePiece vocabulary
    only-if: student-vocabulary
    settings: "{student-vocabulary}"
    inputs:
      - files: {corpus: "{student.distillation.corpus}"}
    worker: {hours: 4}
