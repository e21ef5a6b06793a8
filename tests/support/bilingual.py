"""Reads a translator's file in process, for the tests of XLIFF, TMX and gettext."""

from mtgraph.config.sections.datasets import Reading
from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.formats.base import ReadStats, Source
from mtgraph.text.languages import canonical


def read(format_, path, content=None, languages=("en", "de"), **options):
    """Saves the content, if any is given. Returns the file's pairs, and what was skipped."""
    if content is not None:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    reading = Reading(**dict.fromkeys(Reading.__struct_fields__))
    pair, stats = LanguagePair(*map(canonical, languages)), ReadStats()
    source = Source({"pairs": path}, pair, reading, path.parent, stats, **options)
    return list(format_.read(source)), dict(stats.skipped)
