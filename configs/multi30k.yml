# English to German image captions (Elliott et al., 2016; for research and education), lower-cased
# and tokenised as in the published results. It trains in about one CPU-hour.

experiment:
  name: multi30k
  src: en
  trg: de
  spm-vocab-size: 6000
  best-model: bleu

datasets:
  train:
    - name: url_https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/tok/train.lc.norm.tok.[LANG]
      trusted: true
      sha256:
        - 08925f8e0572bcd5a006702fc5fe20e2d77c6917d4eebd576fc20de6693c2119
        - cb5a23529b65ec2061f1dc446192a9c37382b63cc75f81a0be59d34894b3a505
  devtest:
    - name: url_https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/tok/val.lc.norm.tok.[LANG]
      sha256:
        - 46573ce391ae227f1c72f873392436a20ef18e0a6d518098cfbd70b77c8572ec
        - 97232bd273eceb7207f689527386a97e4be2616b18ada47576bdaf96c8ae1f00
  test:
    - name: url_https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/tok/test_2016_flickr.lc.norm.tok.[LANG]
      sha256:
        - 5b7f32627cf99eced828311b955dae9800bb52bc8b91cf8b6526829e605b29d2
        - c6a33d39d48f9f510de147651316cd9d918e09ad0219df734a2f16b6baccacc4

# With only 29,000 pairs, a narrow and deep model that is held back does best.
teacher:
  model: nano
  encoder-layers: 4
  decoder-layers: 4
  feed-forward: 256
  init-scale: 1
  dropout: 0.2
  weight-decay: 0.1
  batch-tokens: 3000
  epochs: 28

decoding:
  beam-size: 5
