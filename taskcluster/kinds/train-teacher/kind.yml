title: Train the teacher
loader: mtgraph_taskgraph.loader:steps
kind-dependencies: [docker-image, merge, vocab]

tasks:
  "{pair}":
    description: Train the translation model
    settings:
      src: "{src}"
      trg: "{trg}"
      seed: "{seed}"
      recipes: "{recipes}"
    inputs:
      - task: merge-{pair}
        files: ["corpus.{src}.zst", "corpus.{trg}.zst", "devtest.{src}.zst", "devtest.{trg}.zst"]
      - task: vocab-{pair}
        files: [vocab.spm]
    resources: {cores: all, gpu: true}
    worker: {hours: 23, class: standard}
