# The keys of Marian and Bicleaner. It is only checked and planned.
experiment:
  src: en
  trg: de
  bicleaner:
    scorer: bicleaner
    model: https://models.invalid/en-de.tar.gz
    sha256: &checksum aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa
datasets:
  train: ["file_train.[LANG]"]
teacher:
  engine: marian
  marian-toolchain: marian-source
  model: https://models.invalid/model.npz
  sha256: *checksum
  vocabulary: https://models.invalid/vocab.spm
marian-args:
  training-teacher: {early-stopping: 5}
  decoding-teacher: {mini-batch-words: "1000"}
previous-group-ids: [AAAAAAAAQAGAAAAAAAAAAA]
start-task-prefix: train-teacher
