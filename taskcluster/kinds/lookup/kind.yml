title: Score the naive systems
loader: mtgraph_taskgraph.loader:steps
step: lookup
kind-dependencies: [docker-image, merge]

tasks:
  "{test.slug}":
    description: Score copying, and looking up the nearest training pair, on {test.name}
    for-each: {test: data.test-sets}
    settings:
      src: "{src}"
      trg: "{trg}"
      metrics: "{evaluation.metrics-without-models}"
      limit: "{test.references-limit}"
    files: "{test.references}"
    inputs:
      - files:
          corpus: "{data.merged}"
          source.zst: "{test.corpus.source}"
          reference.zst: "{test.corpus.target}"
    worker: {hours: 8}
