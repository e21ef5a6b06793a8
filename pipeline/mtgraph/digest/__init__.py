"""Digests of what can change a task's output: values, files, code and libraries."""

from mtgraph.digest.code import Code, code_of
from mtgraph.digest.values import of_file, of_script, of_value

__all__ = ["Code", "code_of", "of_file", "of_script", "of_value"]
