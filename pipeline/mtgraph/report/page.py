"""The report as one HTML file, with no script and nothing to fetch."""

import yaml

from mtgraph.report import charts, graph, sentences, templating
from mtgraph.report.content import Content


def render(content: Content) -> str:
    environment = templating.environment(autoescape=True)
    environment.filters |= {"duration": graph.duration, "cut": sentences.cut, "yaml": _as_yaml}
    environment.globals |= {
        "charts": charts,
        "graph": graph,
        "sentences": sentences,
        "run": content,
    }
    return environment.get_template("report.html").render()


def _as_yaml(value: object) -> str:
    return yaml.safe_dump(value, sort_keys=False, allow_unicode=True)
