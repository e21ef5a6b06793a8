title: Check the corrections
loader: mtgraph_taskgraph.loader:steps
step: check-corrections
kind-dependencies: [docker-image, merge, decode]

tasks:
  "{trial.model.slug}":
    description: Count the corrections that the {trial.model.name} model reproduces
    for-each: {trial: evaluation.correction-trials}
    settings: {src: "{src}", trg: "{trg}", model: "{trial.model.name}"}
    inputs:
      - {task: "decode-{trial.name}", files: [hypotheses.txt]}
      - files: {corpus: "{trial.corpus}"}
    worker: {hours: 1}
