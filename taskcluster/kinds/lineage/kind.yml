title: Record the lineage
loader: mtgraph_taskgraph.loader:steps
step: lineage
kind-dependencies: [docker-image, earlier-data, merge]

tasks:
  "{pair}":
    description: Record what the models train on, and find what they can fairly be tested on
    only-if: evaluation.lineage
    settings: "{evaluation.lineage}"
    inputs:
      - files: {sources.zst: "{data.merged.source}"}
      - for-each: {test: data.test-sets}
        files: {"test-{test.index}": "{test.corpus}"}
      - {only-if: evaluation.start-data, into: start, files: "{evaluation.start-data.lineage}"}
      - only-if: evaluation.baseline-data
        into: baseline
        files: "{evaluation.baseline-data.lineage}"
    worker: {hours: 4}
