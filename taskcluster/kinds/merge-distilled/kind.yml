title: Merge the distilled pairs
loader: mtgraph_taskgraph.loader:steps
step: merge-distilled
kind-dependencies: [docker-image, dataset, merge, merge-mono, distill, choose-translations]

tasks:
  "{pair}":
    description: Join what the student learns, without the worst pairs and the test sentences
    only-if: student
    settings: "{student.distillation.settings}"
    files: "{data.further-references}"
    inputs:
      - for-each: {text: distilled-texts}
        files: {"texts/{text.name}/source.zst": "{text.source}"}
      - task: choose-translations-{shard.name}
        for-each: {text: distilled-texts, shard: text.shards}
        into: texts/{text.name}/shards/{position}
        files: {chosen.zst: chosen.zst, rewards.zst: rewards.zst, choosing.json: stats.json}
      - task: distill-{shard.name}
        for-each: {text: distilled-texts, shard: text.shards}
        into: texts/{text.name}/shards/{position}
        files: {translating.json: stats.json}
      - for-each: {dataset: data.given.distilled}
        files: {"given/{dataset.index}/corpus": "{dataset.corpus}"}
      - {only-if: data.corrections, files: {corrections: "{data.corrections}"}}
      - for-each: {corpus: data.reserved}
        files: {"reserved/{position}/corpus": "{corpus}"}
    worker: {hours: 12}
