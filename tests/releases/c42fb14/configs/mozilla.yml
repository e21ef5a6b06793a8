# The keys that only mozilla/translations has. It is only checked and planned.
experiment:
  name: mozillas-keys
  src: en
  trg: de
  use-opuscleaner: "true"
  opuscleaner-mode: defaults
  spm-norm-rule: nmt_nfkc
  teacher-mode: two-stage
  pretrained-models: {}
  vocab: NOT-YET-SUPPORTED
  backward-model: NOT-YET-SUPPORTED
  mono-max-sentences-src: {total: 1000, per-dataset: 500}
  mono-max-sentences-trg: {total: 1000, per-dataset: 500}
  monocleaner:
    mono-src: {default-threshold: 0.0}
    mono-trg: {default-threshold: 0.0}
  hplt-min-doc-score: {mono-src: 7.0, mono-trg: 7.0}
  student-model: tiny
  teacher-decoder: marian
  split-length: 1000
  archive-corpora: true
datasets:
  train: [opus_Books/v1]
  devtest: [flores_dev]
  test: [flores_devtest]
  mono-src: [news-crawl_news.2020]
  mono-trg: [news-crawl_news.2020]
marian-args:
  training-backward: {early-stopping: "5"}
  decoding-backward: {beam-size: "4"}
  training-teacher-base: {early-stopping: "5"}
  training-teacher-finetuned: {early-stopping: "5"}
  training-student: {early-stopping: "5"}
  training-student-finetuned: {early-stopping: "5"}
continuation: {}
wandb-publication: false
existing_tasks: {}
previous_group_ids: []
target-stage: all-pipeline
taskcluster:
  split-chunks: 2
  upload-bucket: development
