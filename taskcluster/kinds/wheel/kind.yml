loader: mtgraph_taskgraph.loader:taskcluster_only
kind-dependencies: [lint, test]
transforms:
  - taskgraph.transforms.run

tasks:
  mtgraph:
    description: Build the wheel
    run-on-tasks-for: [github-push]
    run-on-git-branches: [^main$]
    dependencies: {lint: lint-python, test: test-python}
    index: {product: mtgraph, job-name: wheel}
    treeherder: {symbol: check(wheel), platform: linux/opt, kind: build, tier: 1}
    worker-type: cpu-spot
    worker:
      docker-image: {in-tree: train}
      retry-exit-status: [128] # git could not clone
      max-run-time: 1800
      artifacts:
        - {type: directory, name: public/build, path: /builds/worker/artifacts}
    run:
      using: run-task
      cwd: "{checkout}"
      command: [python3, -m, hatchling, build, --target=wheel, --directory=/builds/worker/artifacts]
