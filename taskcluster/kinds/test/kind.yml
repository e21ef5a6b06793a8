loader: mtgraph_taskgraph.loader:taskcluster_only
transforms:
  - taskgraph.transforms.run

tasks:
  python:
    description: Run the tests
    treeherder: {symbol: check(test), platform: linux/opt, kind: test, tier: 1}
    worker-type: cpu-spot
    worker:
      docker-image: {in-tree: train}
      retry-exit-status: [128] # git could not clone
      max-run-time: 3600
    run:
      using: run-task
      cwd: "{checkout}"
      command: [make, pytest, VENV=/opt/mtgraph]

  # Nothing waits for this task, so a GPU pool that is busy or empty holds up no pipeline.
  gpu:
    description: Train, tune and decode on a GPU, and compare the results with the CPU's
    run-on-tasks-for: [github-push]
    run-on-git-branches: [^main$]
    attributes: {needs-gpu: true}
    treeherder: {symbol: check(gpu), platform: linux/opt, kind: test, tier: 1}
    worker-type: gpu-spot
    worker:
      docker-image: {in-tree: train}
      retry-exit-status: [128] # git could not clone
      max-run-time: 1800
      env:
        MTGRAPH_REQUIRE_GPU: "1" # without a GPU, fail in place of skipping
        PYTHONPATH: /builds/worker/checkouts/vcs/pipeline:/builds/worker/checkouts/vcs/taskcluster
    run:
      using: run-task
      cwd: "{checkout}"
      command: [make, test-gpu, PYTHON=/opt/mtgraph/bin/python]
