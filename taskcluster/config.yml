trust-domain: mtgraph # the same as in .taskcluster.yml
task-priority: low

# All of a graph's tasks are created at once, so this covers the longest chain of run times.
# The queue allows five days.
task-deadline-after: 119 hours
# At levels 0 and 1. Taskgraph keeps the tasks of level 3 for a year.
task-expires-after: 28 days
# A parent that has expired takes all its descendants with it, so these outlive the models.
tools-expire-after:
  "1": 90 days
  "3": 2 years

taskgraph:
  register: mtgraph_taskgraph.register:register
  decision-parameters: mtgraph_taskgraph.decision:add_parameters
  repositories:
    mtgraph:
      name: mtgraph
  run:
    use-caches: false # the clone is small, and a worker's cache could carry one task into another
  disabled-actions:
    - rebuild-cached-tasks # would train every model again; see rebuild-tools
    - retrigger-decision

index:
  products: [mtgraph]

treeherder:
  group-names: # a kind that runs a step names its own group
    image: Docker images
    check: Lint and tests

# Another deployment changes its pools here, and that of the decision task in .taskcluster.yml.
# `mtgraph deployment` reads both. The aliases that start with "gpu" need GPUs.
workers:
  aliases:
    cpu-spot: &pool
      provisioner: "{trust-domain}-{level}"
      worker-type: "{alias}"
      implementation: docker-worker
      os: linux
    cpu-standard: *pool
    gpu-spot: *pool
    gpu-standard: *pool
    images: *pool
    untrusted-cpu: &untrusted
      <<: *pool
      provisioner: "{trust-domain}-untrusted"
      worker-type: cpu-spot
    untrusted-images:
      <<: *untrusted
      worker-type: images
