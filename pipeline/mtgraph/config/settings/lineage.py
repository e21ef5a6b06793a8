"""The settings of the `lineage` step, and the files in which a model's data is described."""

from mtgraph.config.settings.base import LanguagePair, Record

FORMAT = 1
# A lineage is these four files. The joined test sets are named by side, and not by language.
DESCRIPTION = "lineage.json"
SIDES = LanguagePair("src", "trg")
TESTS = "tests"
SEEN = "seen.bin"  # a 64-bit hash of each source that was trained on, little-endian
FILES = (DESCRIPTION, f"{TESTS}.src.zst", f"{TESTS}.trg.zst", SEEN)

COMPARISON = "comparison.json"
EARLIER_TESTS = "earlier"


class ListedSet(Record, frozen=True):
    name: str
    pairs: int
    is_inherited: bool  # from a model that this one started from or was compared with


class Description(Record, frozen=True):
    format: int
    test_sets: list[ListedSet]  # in the order in which they are joined
    knows_training: bool  # If not, `seen.bin` is empty.
    inherits: bool  # whether it says more than the outputs of the run's `merge` do


class Overlap(Record, frozen=True):
    """The rows of one of the config's test sets that a model has trained on."""

    with_baseline: list[int]
    with_candidate: list[int]  # in this run, or in the model that it started from


class EarlierSet(Record, frozen=True):
    """One of the baseline's test sets."""

    name: str
    pairs: int  # that are left to compare on
    trained_on: int  # by either model, and so left out


class Comparison(Record, frozen=True):
    """The sentences on which a run's models can fairly be compared with its baseline."""

    format: int
    overlaps: list[Overlap]
    earlier_sets: list[EarlierSet]  # but for those that the config has too
    knows_baseline: bool
    knows_start: bool


class Settings(LanguagePair, frozen=True):
    test_sets: list[str]
    trains: bool  # If not, no model has learned from the merged corpus.
    has_start: bool
    uses_baseline_tests: bool
