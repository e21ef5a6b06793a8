title: Train the teacher
loader: mtgraph_taskgraph.loader:steps
kind-dependencies: [docker-image, toolchain, merge, vocab]

tasks:
  "{pair}":
    description: Train the translation model
    uses:
      engine: "{engine.module}"
    toolchains: "{engine.toolchains}"
    settings:
      src: "{src}"
      trg: "{trg}"
      seed: "{seed}"
      recipes: "{recipes}"
      marian-args: "{marian-args.training-teacher}"
    inputs:
      - task: merge-{pair}
        files: ["corpus.{src}.zst", "corpus.{trg}.zst", "devtest.{src}.zst", "devtest.{trg}.zst"]
      - task: vocab-{pair}
        files: "{vocab-files}"
    resources: {cores: all, gpus: "{engine.gpus}"}
    worker: {hours: 23, class: standard}
