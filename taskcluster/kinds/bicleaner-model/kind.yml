title: Prepare a scorer
loader: mtgraph_taskgraph.loader:steps
step: bicleaner-model
kind-dependencies: [docker-image, toolchain, clean]

tasks:
  "{scorer.name}":
    description: Train or fetch the {scorer.name} scorer
    for-each: {scorer: scorers}
    uses:
      scorer: "{scorer.module}"
    toolchains: "{scorer.training-toolchains}"
    settings:
      src: "{src}"
      trg: "{trg}"
      model: "{scorer.model}"
      sample: "{scorer.sample}"
    files: "{scorer.files}"
    inputs:
      - task: clean-{dataset.slug}
        for-each: {dataset: scorer.teachers}
        into: train/{dataset.index}
        files: ["corpus.{src}.zst", "corpus.{trg}.zst"]
    online: "{scorer.is-remote}"
    worker: {hours: 6}
