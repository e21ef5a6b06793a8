title: Merge the training sets
loader: mtgraph_taskgraph.loader:steps
step: merge
kind-dependencies: [docker-image, dataset, clean, bicleaner, earlier-data]

tasks:
  "{pair}":
    description: Join the training sets, without duplicates and without the test sentences
    pair: null
    settings:
      src: "{src}"
      trg: "{trg}"
      seed: "{config.experiment.seed}"
      deduplicate: "{config.experiment.deduplicate}"
      max-pairs: "{config.experiment.corpus-max-sentences}"
      max-devtest-pairs: "{config.experiment.dev-max-sentences}"
      held-out: "{data.held-out}"
      replays: "{data.replays}"
    inputs:
      - task: "{set.filtered.task}"
        for-each: {set: data.training-sets}
        into: train/{set.dataset.index}
        files: {corpus: "{set.filtered}", scores.zst: scores.zst, losses.json: losses.json}
      - task: "{set.cleaned.task}"
        for-each: {set: data.training-sets}
        into: clean/{set.dataset.index}
        files: [losses.json]
      - for-each: {set: data.held-out-from}
        files: {"held-out-from/{position}/corpus": "{set.cleaned}"}
      - {only-if: data.replayed, files: "{data.replayed-files}"}
      - for-each: {dataset: data.given.corrections}
        files: {"corrections/{dataset.index}/corpus": "{dataset.corpus}"}
      - for-each: {dataset: data.given.devtest}
        files: {"devtest/{dataset.index}/corpus": "{dataset.corpus}"}
      - for-each: {dataset: data.given.test}
        files: {"test/{dataset.index}/corpus": "{dataset.corpus}"}
    resources: {cores: share}
    worker: {hours: 6}
