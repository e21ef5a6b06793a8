"""`reasons.zst` has a line for each pair that a filter read: why it was dropped, or nothing.

After scoring, a tab and the pair's score follow. `mtgraph dropped` reads these files side by side.
"""

FILE_NAME = "reasons.zst"
DROPPED_CORPUS = "dropped"  # of `clean`, since no other task has those pairs in their normal form


def of_training_set(index: int) -> str:
    """Name the file that `merge` writes for one of its sets."""
    return f"reasons-{index}.zst"
