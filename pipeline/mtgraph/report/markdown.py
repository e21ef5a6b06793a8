"""The summary for a pull request's check, and the model card."""

import re

from mtgraph.config.measures import FAULTS
from mtgraph.report import templating
from mtgraph.report.content import Content


def render(template: str, content: Content) -> str:
    environment = templating.environment(autoescape=False)
    environment.filters |= {"code": code_span}
    measured = content.test_sets[0][content.best].scores
    faults = {name: fault for name, fault in FAULTS.items() if name in measured}
    environment.globals |= {"run": content, "FAULTS": faults}
    return environment.get_template(template).render()


def code_span(text: str, in_table: bool = True) -> str:
    """Quotes a user's text as code, in which GitHub makes no link, mention or markup."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    one_line = " ".join(text.split()).replace("|", r"\|" if in_table else "|")
    return f"{fence} {one_line} {fence}" if len(fence) > 1 else f"`{one_line}`"
