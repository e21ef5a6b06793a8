title: Score the naive systems
loader: mtgraph_taskgraph.loader:steps
step: lookup
kind-dependencies: [docker-image, merge]

tasks:
  "{test.slug}":
    description: Score copying, and looking up the nearest training pair, on {test.name}
    for-each: {test: test-sets}
    settings:
      src: "{src}"
      trg: "{trg}"
      metrics: "{evaluation.plain-metrics}"
      limit: "{test.references-limit}"
    files: "{test.references}"
    inputs:
      - task: merge-{pair}
        files:
          corpus.{src}.zst: corpus.{src}.zst
          corpus.{trg}.zst: corpus.{trg}.zst
          source.zst: test-{test.index}.{src}.zst
          reference.zst: test-{test.index}.{trg}.zst
    worker: {hours: 8}
