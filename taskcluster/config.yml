trust-domain: mtgraph
task-priority: low

taskgraph:
  register: mtgraph_taskgraph.register:register
  repositories:
    mtgraph:
      name: mtgraph

workers:
  aliases: {}
