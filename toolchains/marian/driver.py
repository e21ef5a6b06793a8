"""Marian's command line, as its wheel has it."""

import sys

import _pymarian


def marian(arguments: list[str]) -> None:
    sys.exit(_pymarian.main(arguments))
