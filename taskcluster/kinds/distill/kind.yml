title: Distil
loader: mtgraph_taskgraph.loader:steps
step: translate
kind-dependencies: [docker-image, dataset, merge, merge-mono, pretrained, train-teacher, choose-teacher,
                    join-teachers, rl-finetune]

tasks:
  "{shard.name}":
    description: Translate a shard of the {text.name} text with the teacher
    for-each: {text: distilled-texts, shard: text.shards}
    uses: "{text.modules}"
    endpoint: "{text.model.endpoint}"
    settings: "{shard.settings}"
    inputs:
      - files: {model: "{text.model.folder}", source.zst: "{text.source}"}
      - files: "{data.glossary-files}"
    resources: {cores: share, gpus: one}
    # So that two translations and four trainings in a row fit a graph's deadline.
    worker: {hours: 12, resumes: true, image: train}
