"""Writes an export's README.md: its languages, its scores, a program that runs it, its limits."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2

from mtgraph.config.measures import MEASURES, METRICS
from mtgraph.models.exporters.base import Exporter
from mtgraph.models.formats import description, generation_defaults
from mtgraph.models.formats.description import Prompting
from mtgraph.report.markdown import code_span

FILE_NAME = "README.md"
# Apart from the report's templates, so that an edit of those exports no model again.
_TEMPLATES = Path(__file__).with_name("export_templates")


@dataclass(frozen=True)
class WithReadme:
    """An exporter that adds the README. `scores` holds the model's `metrics.json` files."""

    exporter: Exporter
    scores: Sequence[Mapping[str, Any]]

    def export(self, model: Path, form: str, folder: Path, int8: bool) -> None:
        self.exporter.export(model, form, folder, int8)
        described = description.read(model)
        prompting = described.prompting or Prompting()
        text = _template(form).render(
            model=described,
            prefix=_prefix(prompting),
            target_token=prompting.target_token,
            int8=int8,
            scores=[] if described.has_memory else self.scores,
            metrics=[name for name in METRICS if any(name in row for row in self.scores)],
            beam_size=generation_defaults.BEAM_SIZE,
            longest=generation_defaults.LONGEST,
            files=lambda pattern: sorted(path.name for path in folder.glob(pattern)),
        )
        (folder / FILE_NAME).unlink(missing_ok=True)  # that of an export which is exported again
        (folder / FILE_NAME).write_text(text, encoding="utf-8")


def _template(form: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters |= {"code": code_span, "literal": repr}
    return environment.get_template(f"{form}.md", globals={"MEASURES": MEASURES})


def _prefix(prompting: Prompting) -> str:
    """Return the text before each source. Tokenizers that add no language token read it there."""
    if prompting.source_token and not prompting.target_token:
        return f"{prompting.source_token} {prompting.prefix}"
    return prompting.prefix
