from mtgraph.metrics import behaviour

METRIC = behaviour.check(lambda _source, translation: not translation.strip())
