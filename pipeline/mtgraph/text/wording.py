def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def set_name(dataset: str, identity: str | None) -> str:
    """Name a test set with its short identity, so that different sets never share a name."""
    return f"{dataset}@{identity}" if identity else dataset
