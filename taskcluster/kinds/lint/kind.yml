loader: mtgraph_taskgraph.loader:taskcluster_only
transforms:
  - taskgraph.transforms.run

tasks:
  python:
    description: Run ruff, mypy and the import contract
    treeherder: {symbol: check(lint), platform: linux/opt, kind: test, tier: 1}
    worker-type: cpu-spot
    worker:
      docker-image: {in-tree: train}
      retry-exit-status: [128] # git could not clone
      max-run-time: 3600
    run:
      using: run-task
      cwd: "{checkout}"
      command: [make, lint, VENV=/opt/mtgraph]
