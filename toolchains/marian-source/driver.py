"""Marian's command line, as a compiled program."""

import os


def marian(arguments: list[str]) -> None:
    os.execvp("marian", ["marian", *arguments])
