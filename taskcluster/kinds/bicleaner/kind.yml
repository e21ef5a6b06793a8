title: Apply the thresholds
loader: mtgraph_taskgraph.loader:steps
step: bicleaner
kind-dependencies: [docker-image, clean, bicleaner-score]

tasks:
  "{dataset.slug}":
    description: Keep the pairs of {dataset.name} that reach the thresholds
    for-each: {dataset: training-sets}
    settings:
      src: "{src}"
      trg: "{trg}"
      threshold: "{dataset.threshold}"
      min-fluency: "{dataset.min-fluency}"
    inputs:
      - task: clean-{dataset.slug}
        files: ["corpus.{src}.zst", "corpus.{trg}.zst"]
      - task: bicleaner-score-{dataset.slug}
        only-if: dataset.threshold
        files: [scores.zst]
      - task: bicleaner-score-fluency-{dataset.slug}
        only-if: dataset.min-fluency
        files: {fluency.zst: scores.zst}
    worker: {hours: 2}
