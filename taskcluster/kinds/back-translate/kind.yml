title: Back-translate
loader: mtgraph_taskgraph.loader:steps
step: translate
kind-dependencies: [docker-image, merge-mono, pretrained, train-backward, train-teacher, choose-teacher]

tasks:
  "{shard.name}":
    description: Translate a shard of the monolingual {synthetic.text.language} text
    pair: "{synthetic.pair}"
    for-each: {synthetic: back-translation.synthetic, shard: synthetic.shards}
    uses: "{synthetic.modules}"
    endpoint: "{synthetic.model.endpoint}"
    settings: "{shard.settings}"
    inputs:
      - files: {model: "{synthetic.model.folder}", source.zst: "{synthetic.text.file}"}
    resources: {cores: share, gpus: one}
    # So that two translations and four trainings in a row fit a graph's deadline.
    worker: {hours: 12, resumes: true, image: train}
