"""Counts the translations in which a number was changed, lost, doubled or added."""

from mtgraph.filters.language_id import likeliest_language
from mtgraph.metrics.behaviour import prose
from mtgraph.metrics.measures.base import Quotient, Sample, Signed, TestSet
from mtgraph.text import currencies
from mtgraph.text.number_agreement import Comparison, compare

# One language with a decimal point and one with a decimal comma.
_USUAL_NOTATIONS = ("en", "de")


def compare_numbers(
    source: str, translation: str, src: str, trg: str, reference: str | None = None
) -> Comparison:
    """Compares the numbers of two messages. An amount in another currency counts as lost."""
    source, translation, reference = (
        prose(source),
        prose(translation),
        reference and prose(reference),
    )
    found = compare(source, translation, src, trg, reference)

    def changes_currency(text: str | None) -> bool:
        return bool(text and currencies.differ(source, text, src, trg))

    if found.total and changes_currency(translation) and not changes_currency(reference):
        return found._replace(lost=min(found.total, found.lost + 1))
    return found


def _source_language(test: TestSet) -> str:
    """Where none is given, takes the likely one under which the references keep most numbers."""
    if test.source_language:
        return test.source_language
    sources = [prose(source) for source in test.sources or ()]
    pairs = list(zip(sources, map(prose, test.references[0]), strict=True))
    candidates = dict.fromkeys(filter(None, [likeliest_language(sources), *_USUAL_NOTATIONS]))
    return min(
        candidates, key=lambda src: sum(compare(*pair, src, test.language).lost for pair in pairs)
    )


def _measure(sample: Sample) -> Signed:
    src, trg = _source_language(sample.test), sample.test.language
    found = [compare_numbers(s, t, src, trg, r) for s, t, r in sample.triples()]
    return [(one.share_wrong > 0, one.total > 0) for one in found], f"lost-numbers:2|src:{src}"


METRIC = Quotient(_measure, scale=100)
