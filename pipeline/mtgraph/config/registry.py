"""The interchangeable parts that a config chooses by name, and the modules that hold them.

No step imports this. A task is handed the modules that it uses, so only those are hashed.
"""

IMPORTERS = {
    "file": "mtgraph.corpus.importers.file",
    "pypi": "mtgraph.corpus.importers.pypi",
}
SCORERS = {
    "builtin": "mtgraph.filters.scorers.builtin",
}
REWARDS = {
    "chrf": "mtgraph.rl.rewards.chrf",
    "bleu": "mtgraph.rl.rewards.bleu",
}
