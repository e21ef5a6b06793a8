# Every usual kind, as small as it can be. It shows that the pipeline works, not that a model is good.

experiment:
  name: ci
  src: en
  trg: de
  spm-vocab-size: 1000

datasets:
  train:
    - name: pypi_Django==6.1.4
      sha256: 941282c664a01ab88c5d895c53ddcd30bb171df880a8f21cae526823ee6ce57b
    - name: pypi_wagtail==8.1.1
      sha256: 2b6bc059592cfde14da32a1be5112e7c796510e193d4b7cd252db04a142a2055
  mono-trg: # the German side alone
    - name: pypi_horizon==27.0.0
      sha256: 8a981dae4fb6626e71553aa185f6e429b0b1efb86b04b0a72c3b18ee04f1f990
      limit: 700

teacher:
  model: nano
  epochs: 2

rl:
  steps: 4

distillation:
  candidates: 2

student:
  model: nano
  epochs: 2
  width: 64

gate:
  floors: {chrf: 10}
