"""The types that transforms pass along."""

from collections.abc import Iterator
from typing import Any

Description = dict[str, Any]
Descriptions = Iterator[Description]
