# An example of each section, for the reference. A test checks them against the schema.

experiment: |
  experiment:
    name: en-cy
    src: en
    trg: cy
    spm-vocab-size: 8000
    bicleaner:
      default-threshold: 0.5 # Pairs that score lower are dropped.

datasets: |
  datasets:
    train:
      - opus_Tatoeba/v2023-04-12
      - file_crawl.[LANG] # crawl.en and crawl.cy
      - {name: file_memory.tmx, trusted: true, weight: 3}
    test: [flores_devtest]
    mono-trg: [file_articles.cy]

teacher: |
  teacher:
    model: tiny
    epochs: 4
    max-hours: 2
    augment: {upper: 0.03, typos: 0.05}

backward: |
  backward:
    model: nano
    epochs: 12

back-translation: |
  back-translation:
    search: beam
    shards: 8

other-direction: |
  other-direction:
    baseline: models/cy-en

corrections: |
  corrections:
    repeats: 30
    replay: 10

rl: |
  rl:
    algorithm: grpo
    reward: {function: 1, chrf: 1}
    function: style.py:formal
    steps: 150
    guards: {bleu: 2}

reward-model: |
  reward-model:
    damaged: 5000
    epochs: 2

memory: |
  memory:
    max-pairs: 50000

distillation: |
  distillation:
    candidates: 4
    drop-worst: 0.1

student: |
  student:
    model: tiny
    decoder: ssru
    evaluate-in-firefox: true

sweep: |
  sweep:
    teacher.dropout: [0.1, 0.3]
    experiment.seed: [1, 2, 3]

decoding: |
  decoding:
    beam-size: 1
    int8: true

evaluation: |
  evaluation:
    metrics: [chrf++, comet]

gate: |
  gate:
    baseline: run:latest
    floors: {chrf: 45}
    ceilings: {lost-placeholders: 1}

earlier-data: |
  earlier-data:
    models/en-cy: {src: en, trg: cy, corpora: corpora/en-cy}

publish: |
  publish:
    location: s3://models/en-cy

export: |
  export:
    formats: [ctranslate2, marian]
    int8: true

tracking: |
  tracking:
    tensorboard: curves

marian-args: |
  marian-args:
    training-teacher:
      exponential-smoothing: 0.0001

resources: |
  resources:
    cores: 8
    gpus: 1

cache: |
  cache:
    location: s3://team/cache
    write: true

slurm: |
  slurm:
    account: mt-lab
    time: 4:00:00
    kinds:
      train-teacher: {partition: gpu, gpus: 2, time: 1-0}

taskcluster: |
  taskcluster:
    worker-classes: {default: spot, train-teacher: standard}
