"""Exports a model, and runs the snippet in the export's README."""

import contextlib
import io
import subprocess
from unittest import mock

from markdown_it import MarkdownIt

from mtgraph.models.exporters import native
from mtgraph.models.exporters.base import export_whole
from mtgraph.report.export_readme import WithReadme


def export(model, form, folder, exporter=native, int8=False, scores=()):
    export_whole(WithReadme(exporter, scores), model, form, folder, int8)
    return folder


def snippet(folder):
    tokens = MarkdownIt().parse((folder / "README.md").read_text())
    [code] = [token.content for token in tokens if token.type == "fence"]
    return code


def by_python_snippet(folder, lines):
    """It runs in this process, which has imported the libraries already."""
    given, printed = io.StringIO("".join(f"{line}\n" for line in lines)), io.StringIO()
    with (
        contextlib.chdir(folder),
        mock.patch("sys.stdin", given),
        contextlib.redirect_stdout(printed),
    ):
        exec(snippet(folder), {"__name__": "__main__"})
    return printed.getvalue().splitlines()


def by_script(folder, lines, program, name, **options):
    (folder / name).write_text(snippet(folder))
    text = "".join(f"{line}\n" for line in lines)
    output = subprocess.check_output([program, name], input=text, cwd=folder, text=True, **options)
    return output.splitlines()
