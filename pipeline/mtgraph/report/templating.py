"""What the page and the Markdown files have in common."""

from pathlib import Path

import jinja2

from mtgraph.config import measures

_TEMPLATES = Path(__file__).with_name("templates")


def environment(autoescape: bool) -> jinja2.Environment:
    result = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        autoescape=autoescape,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    result.filters |= {"count": "{:,}".format, "counted": _counted, "percent": "{:.1%}".format}
    result.globals |= {
        name: getattr(measures, name) for name in ("MEASURES", "FAULTS", "BEHAVIOUR")
    }
    return result


def _counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
