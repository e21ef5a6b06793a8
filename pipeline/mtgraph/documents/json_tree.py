"""Parses JSON into values that know their places in the text."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from mtgraph.documents.base import Job
from mtgraph.documents.editing import EncodedText

_DEEPEST = 100
# Chrome allows comments in its catalogues.
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|//[^\r\n]*+|/\*(?s:.*?)(?:\*/|\Z)|[{}\[\],:]|[-+.\w]++')


@dataclass(slots=True)
class Value:
    kind: Literal["object", "array", "string", "null", "other"]
    start: int
    end: int
    text: str = ""  # of a string
    key_start: int = 0  # of an object's member
    members: dict[str, "Value"] = field(default_factory=dict)  # an array's are named by index


def read(file: EncodedText, job: Job) -> Value:
    tokens = list(_TOKEN.finditer(file.text))
    without_comments = _TOKEN.sub(
        lambda token: re.sub(r"[^\r\n]", " ", token[0]) if token[0][0] == "/" else token[0],
        file.text,
    )
    too_deep = f"values are nested more than {_DEEPEST} deep"
    try:
        json.loads(without_comments, parse_int=str)
    except json.JSONDecodeError as error:
        raise job.error(file.line_at(error.pos), f"not JSON: {error.msg}") from None
    except RecursionError:
        raise job.error(None, too_deep) from None
    remaining: Iterator[re.Match[str]] = (token for token in tokens if token[0][0] not in "/,:")

    def value(token: re.Match[str], depth: int) -> Value:
        if token[0][0] == '"':
            return Value("string", *token.span(), json.loads(token[0]))
        if token[0] not in "{[":
            return Value("null" if token[0] == "null" else "other", *token.span())
        if depth == _DEEPEST:
            raise job.error(file.line_at(token.start()), too_deep)
        found = Value("object" if token[0] == "{" else "array", *token.span())
        while (first := next(remaining))[0] not in "}]":
            key = json.loads(first[0]) if found.kind == "object" else str(len(found.members))
            member = value(next(remaining) if found.kind == "object" else first, depth + 1)
            member.key_start = first.start()
            if key in found.members:
                raise job.error(file.line_at(first.start()), f"the key {first[0]} comes twice")
            found.members[key] = member
        found.end = first.end()
        return found

    return value(next(remaining), 0)
