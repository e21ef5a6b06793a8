"""Lets the code for one line ask the model several times, while the model still gets batches.

A `Translation` is a generator. It yields the texts that it needs translated, is sent their
translations, and returns its result.
"""

import itertools
from collections.abc import Callable, Generator, Iterable
from typing import TypeAlias, TypeVar

T = TypeVar("T")
Translation: TypeAlias = Generator[list[str], list[str], T]


def together(translations: Iterable[Translation[str]]) -> Translation[list[str]]:
    """Advance several translations in step, so that their questions share a batch."""
    members = list(translations)
    results = [""] * len(members)
    answers: dict[int, list[str] | None] = dict.fromkeys(range(len(members)))
    while True:
        questions = {}
        for index, answer in answers.items():
            try:
                member = members[index]
                questions[index] = next(member) if answer is None else member.send(answer)
            except StopIteration as finished:
                results[index] = finished.value
        if not questions:
            return results
        replies = iter((yield list(itertools.chain.from_iterable(questions.values()))))
        answers = {i: list(itertools.islice(replies, len(own))) for i, own in questions.items()}


def run(translation: Translation[T], model: Callable[[list[str]], list[str]]) -> T:
    """Answer all of a translation's questions with the model, and return its result."""
    try:
        texts = next(translation)
        while True:
            texts = translation.send(model(texts))
    except StopIteration as finished:
        result: T = finished.value
        return result
