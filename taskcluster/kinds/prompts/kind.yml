title: Join the prompts
loader: mtgraph_taskgraph.loader:steps
step: prompts
kind-dependencies: [docker-image, dataset, merge]

tasks:
  "{pair}":
    description: Join the prompts, without the validation and test sentences
    only-if: prompt-sets
    settings:
      src: "{src}"
      trg: "{trg}"
    inputs:
      - task: dataset-{dataset.slug}
        for-each: {dataset: prompt-sets}
        into: prompts/{dataset.index}
        files: ["corpus.{src}.zst", "corpus.{trg}.zst"]
      - task: merge-{pair}
        for-each: {set: reserved-sets}
        into: reserved/{set.index}
        files:
          corpus.{src}.zst: "{set.name}.{src}.zst"
          corpus.{trg}.zst: "{set.name}.{trg}.zst"
    worker: {hours: 1}
