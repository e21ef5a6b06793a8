# t5-ppo-comet.yml at a size for two cores: t5-small, tuned on Django's interface strings against
# chrF and BLEU. It needs the `huggingface` extra.

experiment:
  name: t5-small-ppo
  src: en
  trg: de
  held-out: {share: 0.1, max-pairs: 200}

datasets:
  train:
    - name: pypi_Django==6.1.4 # BSD-3-Clause
      sha256: 941282c664a01ab88c5d895c53ddcd30bb171df880a8f21cae526823ee6ce57b
      trusted: true

teacher:
  model: hf:google-t5/t5-small
  prefix: "translate English to German: "
  epochs: 0 # the pairs are only prompts

rl:
  algorithm: ppo
  reward: {chrf: 0.5, bleu: 0.5, placeholders: 0.5}
  reward-scaling: true

  steps: 80
  optimizer: adamw
  learning-rate: 1.0e-4
  final-learning-rate: 5.0e-5
  betas: [0.9, 0.999]
  weight-decay: 1.0e-6
  frozen-layers: 3

  prompts: 12
  samples: 4
  batch-size: 24
  ppo-epochs: 1
  search: beam
  beam-size: 4
  temperature: 1
  max-prompt-tokens: 32
  max-new-tokens: 100

  kl-coefficient: 0.05
  kl-target: 6
  kl-horizon: 10000
  gamma: 0.99
  value-coefficient: 1

  validate-every: 40
