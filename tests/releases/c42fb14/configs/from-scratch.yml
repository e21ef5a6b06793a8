# Nearly every key. It is only checked and planned, so no address in it is ever contacted.
experiment:
  name: every-key
  src: en
  trg: de
  seed: 7
  spm-vocab-size: 500
  spm-sample-size: 1000
  spm-vocab-split: true
  corpus-max-sentences: 1000
  dev-max-sentences: 100
  deduplicate: exact
  best-model: chrf
  teacher-ensemble: 2
  clean: &rules
    repair: false
    max-words: 100
    max-length-ratio: 3
    min-letter-share: 0.3
    untranslated: false
    numbers: no
    urls: off
    placeholders: true
    language-id: yes
  held-out: {share: 0.05, max-pairs: 100}
  bicleaner:
    scorer: builtin
    min-fluency: 0.1
    default-threshold: 0.4
    dataset-thresholds: {"file_train.[LANG]": 0.6}
    train-on: ["file_train.[LANG]"]
    sample-size: 500

datasets:
  train:
    - file_train.[LANG]
    - opus_Books/v1
    - {name: "file_devtest.[LANG]", trusted: true}
    - name: url_https://data.invalid/train.txt
      limit: 100
      sha256: &checksum aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
      format: csv
      encoding: cp1252
      columns: [English, German]
      delimiter: ";"
      quoting: true
      weight: 2.5
      clean: *rules
  devtest:
    - flores_dev
    - name: url_https://data.invalid/devtest.txt
      limit: 100
      sha256: [*checksum]
      format: tsv
      encoding: cp1252
      columns: [2, 1]
      delimiter: "|"
      quoting: false
  test:
    - sacrebleu_wmt19
    - name: file_test.[LANG]
      references: test.de
      floors: &floors {bleu: 1, chrf: 1, chrf++: 1, comet: 0.1, length-ratio: 0.5}
      ceilings: &ceilings
        ter: 99
        empty: 5
        copied: 5
        repeated: 5
        wrong-language: 5
        wrong-case: 5
        lost-numbers: 5
        lost-urls: 5
        lost-placeholders: 5
        length-ratio: 2
    - name: url_https://data.invalid/test.txt
      limit: 100
      sha256: *checksum
      format: csv
      encoding: cp1252
      columns: [1, 2]
      delimiter: ","
      quoting: true
  prompts:
    - name: url_https://data.invalid/prompts.txt
      limit: 100
      sha256: *checksum
      format: csv
      encoding: cp1252
      columns: [1, 2]
      delimiter: ","
      quoting: true
  preferences:
    - file_preferences.jsonl
    - name: url_https://data.invalid/preferences.jsonl
      limit: 100
      sha256: *checksum
      format: preferences
      encoding: cp1252
      held-out: true

teacher:
  engine: torch
  model: tiny
  encoder-layers: 2
  decoder-layers: 1
  width: 32
  feed-forward: 64
  heads: 2
  init-scale: 0.5
  epochs: 3
  max-hours: 0.5
  batch-tokens: 500
  accumulation: 2
  max-tokens: 100
  augment: {upper: 0.01, title: 0.01, punct: 0.05, typos: 0.02}
  dropout: 0.2
  label-smoothing: 0.05
  optimizer: adamw
  learning-rate: 5e-3
  weight-decay: 0.01
  gradient-clip: 0.5
  schedule: linear
  warmup-share: 0.1
  decay-share: 0.5
  averaging: 0.99
  validate-every: 100
  patience: 3

rl:
  algorithm: ppo
  steps: 10
  reward:
    chrf: 1
    bleu: 1
    comet: 1
    embedding: 1
    learned: 1
    function: 1
    placeholders: 1
    numbers: 1
    urls: 1
    repetition: 1
    language: 1
  comet-model: &comet someone/comet@aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
  encoder: encoder
  chrf-beta: 1
  function: reward.py:brevity
  reward-scaling: true
  reward-clip: 5
  prompts: 4
  samples: 2
  max-prompts: 1000
  max-prompt-tokens: 32
  max-new-tokens: 50
  search: beam
  temperature: 1
  beam-size: 3
  batch-size: 4
  ppo-epochs: 2
  optimizer: adamw
  learning-rate: 1e-5
  final-learning-rate: 1e-6
  betas: [0.8, 0.9]
  weight-decay: 0.01
  frozen-layers: 1
  kl-coefficient: 0.1
  kl-target: 6
  kl-horizon: 1000
  clip-range: 0.1
  gamma: 0.99
  gae-lambda: 0.9
  value-clip-range: 0.1
  value-coefficient: 0.1
  validate-every: 5
  guards: {bleu: 1, chrf: 1, length-ratio: 0.1, kl: 10}

decoding: {beam-size: 2, int8: true}
evaluation: {metrics: [chrf++, ter, comet], comet-model: *comet}
gate:
  floors: *floors
  ceilings: *ceilings
  baseline: run:latest
  tolerances:
    bleu: 1
    chrf: 1
    chrf++: 1
    ter: 1
    comet: 0.01
    empty: 1
    copied: 1
    repeated: 1
    wrong-language: 1
    wrong-case: 1
    lost-numbers: 1
    lost-urls: 1
    lost-placeholders: 1
    length-ratio: 0.1
  level: 0.01
publish: {location: shelf, version: v2, corpora: true}
export: {formats: [ctranslate2, huggingface, marian], int8: true}
tracking: {tensorboard: logs, wandb: team/project}
toolchains: [kenlm]
resources: {cores: 1, gpus: 0}
cache: {location: shared-cache, write: true}
target-stage: all

slurm:
  partition: main
  account: team
  cores: 4
  gpus: 1
  gpu-type: a100
  memory: 16G
  time: "2-0"
  options: [--qos=long]
  offline-nodes: true
  kinds:
    train-teacher:
      partition: gpu
      account: team
      cores: 8
      gpus: 2
      gpu-type: a100
      memory: 32G
      time: "12:00:00"
      options: [--qos=long]

taskcluster:
  chain: 2
  worker-classes:
    default: spot
    bicleaner: standard
    bicleaner-model: gcp-spot
    bicleaner-score: gcp-standard
    choose-teacher: spot
    clean: spot
    dataset: spot
    decode: spot
    evaluate: spot
    export: spot
    fetch: spot
    gate: spot
    lookup: spot
    merge: spot
    metric-model: spot
    pretrained: spot
    prompts: spot
    publish: spot
    report: spot
    reward-model: spot
    rl-finetune: spot
    toolchain: spot
    train-teacher: spot
    vocab: spot
