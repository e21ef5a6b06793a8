# English to German from the interface strings of five Python packages, so that nothing but a
# package index is needed. The wheels are read as data and never installed.
# The translations are the work of those projects' translators, under the projects' licences.

experiment:
  name: quickstart
  src: en
  trg: de
  spm-vocab-size: 2000

datasets:
  train:
    - name: pypi_Django==6.1.4 # BSD-3-Clause
      sha256: 941282c664a01ab88c5d895c53ddcd30bb171df880a8f21cae526823ee6ce57b
    - name: pypi_wagtail==8.1.1 # BSD-3-Clause
      sha256: 2b6bc059592cfde14da32a1be5112e7c796510e193d4b7cd252db04a142a2055
    - name: pypi_horizon==27.0.0 # Apache-2.0
      sha256: 8a981dae4fb6626e71553aa185f6e429b0b1efb86b04b0a72c3b18ee04f1f990
    - name: pypi_Weblate==2026.10.1 # GPL-3.0-or-later
      sha256: 27a779ceb05fec3665081df0d3f46f4b6ac0e3f499160a1c3cb145e8e35853d2
    - name: pypi_pretix==2026.8.0 # AGPL-3.0, with additional terms
      sha256: a78932e698778d873530d67f25a57c28d1c09b1bfb1a22ec817c00d90397db85
  # No devtest and no test: both are held out from the above.

teacher:
  model: nano
  epochs: 4

# So brief a training leaves a model that drops words. A reward for chrF teaches it to keep them.
rl:
  reward: {chrf: 1}
  search: beam
  temperature: 1
  prompts: 24
  samples: 4
  steps: 60
  learning-rate: 1.0e-4

# Interface strings repeat themselves. So the model keeps its training pairs, takes a sentence that
# they have as it is, and follows the translation of a similar one.
memory: {}

# `mtgraph run` exits with 3 if the best model misses these. Add `baseline: run:latest` to
# compare each run with the one before.
gate:
  floors: {chrf: 45}
  ceilings: {empty: 1, lost-placeholders: 1}
