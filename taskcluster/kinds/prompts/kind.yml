title: Join the prompts
loader: mtgraph_taskgraph.loader:steps
step: prompts
kind-dependencies: [docker-image, dataset, merge]

tasks:
  "{pair}":
    description: Join the prompts, without the validation and test sentences
    only-if: data.given.prompts
    settings: {src: "{src}", trg: "{trg}"}
    inputs:
      - for-each: {dataset: data.given.prompts}
        files: {"prompts/{dataset.index}/corpus": "{dataset.corpus}"}
      - for-each: {corpus: data.reserved}
        files: {"reserved/{position}/corpus": "{corpus}"}
    worker: {hours: 1}
