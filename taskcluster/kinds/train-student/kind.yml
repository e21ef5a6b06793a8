title: Train the student
loader: mtgraph_taskgraph.loader:steps
step: train
kind-dependencies: [docker-image, toolchain, tokenize-student, vocab-student, pretrained, align]

tasks:
  "{pair}":
    description: Train the student on the teacher's translations
    only-if: student
    uses: "{student.training.modules}"
    toolchains: "{student.training.toolchains}"
    settings: "{student.training.settings}"
    inputs:
      - files: {tokens: "{student.training.tokens.folder}"}
      - {only-if: student.section.guided-alignment, files: {alignments: "{student.alignments}"}}
      - files: "{student.training.tokens.start}"
    resources: {cores: all, gpus: all}
    worker: {hours: 23, class: standard, resumes: true}
