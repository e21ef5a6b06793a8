loader: mtgraph_taskgraph.loader:taskcluster_only
transforms:
  - taskgraph.transforms.docker_image
  - taskgraph.transforms.cached_tasks

tasks:
  base:
    definition: ../../docker/base
    symbol: image(base)
  toolchain-build:
    definition: ../../docker/toolchain-build
    parent: base
    symbol: image(toolchain-build)
  train:
    definition: ../../docker/train
    symbol: image(train)
