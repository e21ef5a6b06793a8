# The quick start's corpus through the field's usual tools: Bicleaner scores the pairs and Marian
# trains the teacher. The first run builds those toolchains; docs/toolchains.md says what that needs.

experiment:
  name: marian-bicleaner
  src: en
  trg: de
  spm-vocab-size: 2000
  bicleaner:
    scorer: bicleaner # with no `model`, a language pack is trained from the corpus
    # Bicleaner is stern with short strings. Each bicleaner task's stats.json has the share
    # that any threshold would keep.
    default-threshold: 0.2

datasets:
  train:
    - pypi_Django==6.1.4
    - pypi_wagtail==8.1.1
    - pypi_horizon==27.0.0
    - pypi_Weblate==2026.10.1
    - pypi_pretix==2026.8.0

teacher:
  engine: marian
  model: nano
  epochs: 5

marian-args:
  training-teacher:
    exponential-smoothing: 0.01

rl:
  steps: 50
