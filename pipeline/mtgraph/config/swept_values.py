"""The values that tell the variants of a sweep apart: in tables, in labels and in records."""

import json
import re
from collections.abc import Mapping
from typing import Any

from mtgraph import digest

_LONGEST_SUFFIX = 70

Values = Mapping[str, Any]  # swept keys, each with one of its values


def belongs_to(part: Values, whole: Values) -> bool:
    """Tell whether a task or a score that depends on the values `part` is one of that variant's."""
    return all(key in whole and whole[key] == value for key, value in part.items())


def shown(value: object) -> str:
    """Return a swept value as it would be written in the config."""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def described(values: Values) -> str:
    return ", ".join(f"{key}={shown(value)}" for key, value in values.items())


def label_suffix(values: Values) -> str:
    """Return what sets a task's label apart from its siblings', such as `--seed-2`."""
    suffix = "".join(f"--{key.rpartition('.')[2]}-{_word(value)}" for key, value in values.items())
    if re.fullmatch(r"[\w-]*", suffix, re.ASCII) and len(suffix) <= _LONGEST_SUFFIX:
        return suffix
    readable = re.sub(r"[^\w-]+", "_", suffix, flags=re.ASCII)[:_LONGEST_SUFFIX]
    return f"{readable}-{digest.of_value(dict(values))[:6]}"


def _word(value: object) -> str:
    return f"{value}".replace(".", "_") if isinstance(value, float) else shown(value)
