title: Fetch source code
loader: mtgraph_taskgraph.loader:steps
step: fetch
kind-dependencies: [docker-image]

tasks:
  "{tool.name}":
    description: Fetch the source of {tool.name}
    for-each: {tool: known-toolchains}
    only-if: tool.source
    settings: "{tool.source}"
    shared: true
    online: true
    worker: {hours: 1}
