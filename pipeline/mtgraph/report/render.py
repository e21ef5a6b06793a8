"""Fills the report's templates. Users' text is escaped for HTML and for Markdown alike."""

import re
from pathlib import Path

import jinja2

from mtgraph.report.content import Content

_TEMPLATES = Path(__file__).with_name("templates")


def page(content: Content) -> str:
    return _environment(autoescape=True).get_template("report.html").render(run=content)


def summary(content: Content) -> str:
    return _environment(autoescape=False).get_template("summary.md").render(run=content)


def _environment(autoescape: bool) -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=autoescape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"count": "{:,}".format, "score": "{:.1f}".format, "code": _code_span}
    return environment


def _code_span(text: str) -> str:
    """Inside one, GitHub makes no link, mention or markup of anything."""
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    one_cell = " ".join(text.split()).replace("|", r"\|")
    return f"{fence} {one_cell} {fence}" if len(fence) > 1 else f"`{one_cell}`"
