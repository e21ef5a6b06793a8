"""Digests of values and of single files. Manifests store them, so they must not change."""

import ast
import hashlib
import json
from pathlib import Path

from mtgraph.digest.statements import is_docstring


def of_value(value: object) -> str:
    """Return the digest of JSON-like data, whatever the order of its keys."""
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


def of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def of_script(path: Path) -> str:
    """Return the digest of a whole Python or shell script, without its comments."""
    if path.suffix == ".sh":
        lines = path.read_text().splitlines()
        return of_value([line for line in lines if not line.startswith("# ")])
    try:
        return of_value(_syntax_tree(ast.parse(path.read_bytes())))
    except (SyntaxError, ValueError):  # Whoever runs it reports that.
        return of_file(path)


def _syntax_tree(node: object) -> object:
    if isinstance(node, list):
        return [_syntax_tree(item) for item in node if not is_docstring(item)]
    if not isinstance(node, ast.AST):
        return repr(node)
    # Empty fields are left out because new Python versions add them.
    fields = {key: _syntax_tree(value) for key, value in ast.iter_fields(node) if value is not None}
    return [type(node).__name__, {key: value for key, value in fields.items() if value}]
