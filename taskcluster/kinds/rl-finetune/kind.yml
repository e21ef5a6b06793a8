title: Tune with RL
loader: mtgraph_taskgraph.loader:steps
step: rl-finetune
kind-dependencies:
  - docker-image
  - toolchain
  - merge
  - prompts
  - pretrained
  - train-teacher
  - choose-teacher
  - metric-model
  - reward-model

tasks:
  "{pair}":
    description: Tune the model with reinforcement learning
    only-if: rl
    uses: "{rl.modules}"
    toolchains: "{rl.toolchains}"
    files: "{rl.files}"
    settings:
      src: "{src}"
      trg: "{trg}"
      seed: "{seed}"
      tuning: "{rl.tuning}"
      function: "{rl.function}"
    inputs:
      - task: "{supervised-task}"
        files: [model]
      - task: "{rl.prompts-task}"
        files: ["corpus.{src}.zst", "corpus.{trg}.zst"]
      - task: merge-{pair}
        files: ["devtest.{src}.zst", "devtest.{trg}.zst"]
      - task: "{supply.task}"
        for-each: {supply: rl.supplies}
        files: "{supply.files}"
    resources: {cores: all, gpus: all, processes: "{resources.processes}"}
    worker: {hours: 23, class: standard, resumes: true}
