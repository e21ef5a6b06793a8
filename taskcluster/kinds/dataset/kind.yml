loader: mtgraph_taskgraph.loader:steps

tasks:
  "{dataset.slug}":
    description: Read {dataset.name}
    for-each: {dataset: all-sets}
    uses:
      importer: "{dataset.importer}"
    settings:
      src: "{src}"
      trg: "{trg}"
      address: "{dataset.address}"
      sha256: "{dataset.sha256}"
      limit: "{dataset.limit}"
    files: "{dataset.files}"
