title: Tokenize
loader: mtgraph_taskgraph.loader:steps
step: tokenize
kind-dependencies: [docker-image, merge, vocab, pretrained]

tasks:
  "{pair}{tokens.suffix}":
    description: Turn the training and validation sets into token ids
    for-each: {tokens: token-sets}
    uses:
      tokenizer: "{tokenizer}"
    settings:
      src: "{src}"
      trg: "{trg}"
      seed: "{tokens.seed}"
      weights: "{weights}"
      augment: "{augment}"
      max-tokens: "{max-tokens}"
    inputs:
      - task: merge-{pair}
        files: ["corpus.{src}.zst", "corpus.{trg}.zst", "devtest.{src}.zst", "devtest.{trg}.zst"]
      - task: merge-{pair}
        only-if: weights
        files: [sizes.json]
      - task: vocab-{pair}
        only-if: vocab-files
        into: start
        files: "{vocab-files}"
      - task: pretrained-{pair}
        only-if: start
        files: {start: model}
    worker: {hours: 12, image: "{family.image}"}
