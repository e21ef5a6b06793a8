def counted(number: int, noun: str) -> str:
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def set_name(dataset: str, identity: str | None) -> str:
    """Name a test set with its short identity, so that different sets never share a name."""
    return f"{dataset}@{identity}" if identity else dataset


_FOR_A_TEACHER = (
    "It has most likely had too little data or training. Add pairs, raise teacher.epochs, or set "
    "teacher.model to a pretrained model. Also check that the data is aligned and the right way "
    "round, and how much of it the filters kept."
)
_FOR_A_STUDENT = (
    "It has most likely had too little text or training. Add text to datasets.mono-src, or raise "
    "student.epochs. Also look at its teacher's scores, which it will hardly exceed."
)


def what_to_try(is_student: bool) -> str:
    """Advise on a model that is worse than copying the source."""
    return _FOR_A_STUDENT if is_student else _FOR_A_TEACHER
