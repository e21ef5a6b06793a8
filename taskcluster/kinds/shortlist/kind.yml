title: Make the shortlist
loader: mtgraph_taskgraph.loader:steps
step: shortlist
kind-dependencies: [docker-image, tokenize-student, vocab-student, pretrained, align]

tasks:
  "{pair}":
    description: List the likely translations of each source piece
    only-if: student
    settings: {src: "{src}", trg: "{trg}"}
    inputs:
      - files: {tokens: "{student.training.tokens.folder}", alignments: "{student.alignments}"}
      - files: "{student.training.tokens.start}"
    worker: {hours: 6}
