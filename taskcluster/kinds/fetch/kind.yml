title: Fetch source code
loader: mtgraph_taskgraph.loader:steps
step: fetch
kind-dependencies: [docker-image]

tasks:
  "{tool.name}":
    description: Fetch the source of {tool.name}
    pair: null
    for-each: {tool: toolchain-builds}
    only-if: tool.toolchain.source
    settings: "{tool.toolchain.source}"
    shared: true
    online: true
    worker: {hours: 1}
