title: Tune with RL
loader: mtgraph_taskgraph.loader:steps
kind-dependencies: [docker-image, merge, pretrained, train-teacher, choose-teacher]

tasks:
  "{pair}":
    description: Tune the model with reinforcement learning
    only-if: rl
    uses: "{rewards}"
    settings:
      src: "{src}"
      trg: "{trg}"
      seed: "{seed}"
      tuning: "{rl}"
    inputs:
      - task: "{supervised-task}"
        files: [model]
      - task: merge-{pair}
        files: ["corpus.{src}.zst", "corpus.{trg}.zst", "devtest.{src}.zst", "devtest.{trg}.zst"]
    resources: {cores: all, gpus: one}
    worker: {hours: 23, class: standard, resumes: true}
