title: Fetch a model
loader: mtgraph_taskgraph.loader:steps
step: fetch-model
kind-dependencies: [docker-image]
# Labels, JSON, routes and the config know its tasks by what the model is for.
shown-as: [pretrained, metric-model, bicleaner-model]

tasks:
  "{model.name}":
    description: Fetch a trained model
    pair: "{model.pair}"
    for-each: {model: fetch-tasks}
    shown-as: "{model.kind}"
    uses:
      source: "{model.source}"
    settings: "{model.settings}"
    files: "{model.files}"
    online: "{model.is-online}"
    worker: {hours: 2, image: "{model.image}"}
