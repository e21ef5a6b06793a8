title: Choose the translations
loader: mtgraph_taskgraph.loader:steps
step: choose-translations
kind-dependencies: [docker-image, toolchain, dataset, merge, merge-mono, metric-model,
                    reward-model, distill]

tasks:
  "{shard.name}":
    description: Choose the best candidates in a shard of the {text.name} text
    for-each: {text: distilled-texts, shard: text.shards}
    uses: "{shard.reward-modules}"
    toolchains: "{student.distillation.rewards.toolchains}"
    files: "{student.distillation.rewards.function-files}"
    settings: "{shard.choosing}"
    inputs:
      - {task: "distill-{shard.name}", files: [hypotheses.zst]}
      - files: {source.zst: "{text.source}"}
      - {only-if: text.reference, files: {reference.zst: "{text.reference}"}}
      - files: "{student.distillation.rewards.models}"
      - {only-if: student.distillation.rewards.read-glossary, files: "{data.glossary-files}"}
    resources: "{student.distillation.choosing-resources}"
    worker: {hours: 23}
