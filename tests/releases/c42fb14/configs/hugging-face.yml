# The keys of a start from the Hub. It is only checked and planned.
experiment:
  src: en
  trg: gsw
  bicleaner: {scorer: embedding, model: someone/encoder, revision: main}
datasets:
  train: ["opus_Books/v1"]
teacher:
  model: hf:someone/translator
  revision: main
  prefix: ""
  src-token: en
  trg-token: de
rl: {algorithm: grpo, epochs: 1}
gate: {baseline: main}
previous-group-ids: [AAAAAAAAQAGAAAAAAAAAAA]
start-stage: rl-finetune
