"""Work directories as real machines have them: deep, on a network file system, or full."""

import textwrap


def deep_folder(parent, length=200):
    """Makes a folder whose path has at least this many characters."""
    folder = parent / ("d" * max(1, length - len(str(parent)) - 1))
    folder.mkdir()
    return folder


def before_step(project, kind, code):
    """Runs `code` in the process of each step of that kind, just before the step itself.

    The code sees the step's `job`. What it binds to a name stays alive until the process ends.
    """
    (hooks := project.folder / "hooks").mkdir(exist_ok=True)
    (hooks / "sitecustomize.py").write_text(
        "import sys\n"
        f"if sys.orig_argv[4:6] == ['step', {kind!r}]:\n"
        f"    from mtgraph.steps import {kind.replace('-', '_')} as step\n"
        "    def run(settings, job, run=step.run):\n"
        f"        exec({textwrap.dedent(code)!r}, vars(sys.modules[__name__]) | {{'job': job}},"
        " sys.__dict__.setdefault('kept', {}))\n"
        "        run(settings, job)\n"
        "    step.run = run\n"
    )
    project.env["PYTHONPATH"] = str(hooks)
