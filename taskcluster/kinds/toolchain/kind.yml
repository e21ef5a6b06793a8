title: Build a toolchain
loader: mtgraph_taskgraph.loader:steps
step: toolchain
kind-dependencies: [docker-image, fetch]

tasks:
  "{tool.name}":
    description: Build {tool.toolchain.description}
    pair: null
    for-each: {tool: toolchain-builds}
    settings: "{tool.settings}"
    files: "{tool.recipe}"
    inputs:
      - task: fetch-{tool.name}
        only-if: tool.toolchain.source
        files: [source]
      - task: toolchain-{needed}
        for-each: {needed: tool.toolchain.needs}
        files:
          needed/{needed}: toolchain
    shared: true
    resources: {cores: share}
    online: true
    worker: {hours: 4, image: toolchain-build}
