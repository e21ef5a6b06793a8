title: Merge the training sets
loader: mtgraph_taskgraph.loader:steps
step: merge
kind-dependencies: [docker-image, dataset, clean, bicleaner]

tasks:
  "{pair}":
    description: Join the training sets, without duplicates and without the test sentences
    settings:
      src: "{src}"
      trg: "{trg}"
      seed: "{seed}"
      deduplicate: "{experiment.deduplicate}"
      max-pairs: "{max-pairs}"
      max-devtest-pairs: "{max-devtest-pairs}"
      held-out: "{held-out}"
    inputs:
      - task: bicleaner-{dataset.slug}
        for-each: {dataset: training-sets}
        into: train/{dataset.index}
        files: ["corpus.{src}.zst", "corpus.{trg}.zst", scores.zst, losses.json]
      - task: clean-{dataset.slug}
        for-each: {dataset: training-sets}
        into: clean/{dataset.index}
        files: [losses.json]
      - task: clean-{dataset.slug}
        for-each: {dataset: training-sets}
        only-if: dataset.candidates
        into: candidates/{dataset.index}
        files: ["candidates.{src}.zst", "candidates.{trg}.zst"]
      - task: dataset-{dataset.slug}
        for-each: {dataset: given-devtest-sets}
        into: devtest/{dataset.index}
        files: &corpus ["corpus.{src}.zst", "corpus.{trg}.zst"]
      - task: dataset-{dataset.slug}
        for-each: {dataset: given-test-sets}
        into: test/{dataset.index}
        files: *corpus
    resources: {cores: share}
    worker: {hours: 6}
