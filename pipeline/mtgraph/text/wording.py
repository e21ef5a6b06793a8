def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def set_name(dataset: str, identity: str | None) -> str:
    """Name a test set with its short identity, so that different sets never share a name."""
    return f"{dataset}@{identity}" if identity else dataset


WHAT_TO_TRY = (
    "It has most likely had too little data or training. Add pairs, raise teacher.epochs, or set "
    "teacher.model to a pretrained model. Also check that the data is aligned and the right way "
    "round, and how much of it the filters kept."
)
