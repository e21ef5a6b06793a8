# The known recipe for tuning T5 by PPO against COMET, on WMT16 English to German. It needs a GPU
# and the `hfp` and `huggingface` extras, and has never been run here: t5-small-ppo.yml has.

experiment:
  name: t5-ppo-comet
  src: en
  trg: de

datasets:
  prompts:
    - {name: "hfp_wmt/wmt16:de-en:train:en:de", limit: 20000}
  devtest:
    - {name: "hfp_wmt/wmt16:de-en:validation:en:de", limit: 1000}
  test: [sacrebleu_wmt16]

teacher: # used as it is, since there is no training data
  model: hf:google-t5/t5-large
  prefix: "translate English to German: "

rl:
  algorithm: ppo
  reward: {comet: 1}
  # A COMET model is a pickle. The first run stops and prints the @COMMIT to add here.
  comet-model: Unbabel/wmt20-comet-da
  reward-clip: 10

  steps: 10000
  optimizer: adamw
  learning-rate: 2.0e-6
  final-learning-rate: 1.0e-6
  betas: [0.9, 0.999]
  weight-decay: 1.0e-6

  prompts: 256 # with one rollout each
  samples: 1
  batch-size: 12
  ppo-epochs: 4
  search: beam
  beam-size: 4
  temperature: 1
  max-prompt-tokens: 128
  max-new-tokens: 100

  kl-coefficient: 0.05
  kl-target: 6
  kl-horizon: 10000
  gamma: 0.99
  gae-lambda: 0.95
  clip-range: 0.2
  value-clip-range: 0.2
  value-coefficient: 1

  validate-every: 200 # BLEU, chrF, and COMET as the reward
