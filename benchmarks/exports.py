"""Each export, run by its README's snippet, beside `translate`. Usage: MODEL [SENTENCES]

MODEL is any address of an English-German model. The text is Multi30k's test 2016.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import cpu_time, multi30k_config, public_data, run
from sacrebleu import corpus_chrf

from mtgraph.tools.environment import python_of

MTGRAPH = [sys.executable, "-m", "mtgraph"]
PAIR = ["--pair", "en", "de"]
SCRIPTS = {
    "ctranslate2": [sys.executable, "translate.py"],
    "huggingface": [sys.executable, "translate.py"],
    "marian": ["sh", "translate.sh"],
    "bergamot": ["node", "translate.mjs"],
}


def install(form, folder):
    """Provide the program that the README asks for, from mtgraph's toolchain of that name."""
    config = multi30k_config(toolchains=[form])
    [built] = run(config, folder.parent / "work", "--target=toolchain")["toolchain"]
    if form == "bergamot":
        (package := folder / "node_modules/@browsermt/bergamot-translator").mkdir(parents=True)
        (package / "worker").symlink_to(built / "toolchain/lib")
        return
    python = python_of([built / "toolchain"])
    main = "import sys, _pymarian; sys.exit(_pymarian.main(sys.argv[1:]))"
    program = folder / "marian-decoder"
    program.write_text(f'#!/bin/sh\nexec "{python}" -c "{main}" decode "$@"\n')
    program.chmod(0o755)


def main(model, sentences="1000"):
    stem = public_data() / "multi30k/test_2016_flickr"
    sources, references = (
        stem.with_suffix(suffix).read_text().splitlines()[: int(sentences)]
        for suffix in (".en", ".de")
    )

    def translated(command, **options):
        text = "".join(f"{line}\n" for line in sources)
        with cpu_time() as used:
            lines = subprocess.check_output(command, input=text, text=True, **options).splitlines()
        return lines, corpus_chrf(lines, [references]).score, used.seconds

    expected, expected_chrf, seconds = translated([*MTGRAPH, "translate", model, *PAIR])
    print("| Program | chrF | Difference | Same lines | CPU-seconds |")
    print("| --- | ---: | ---: | ---: | ---: |")
    print(f"| translate | {expected_chrf:.2f} | | | {seconds:.1f} |")
    with tempfile.TemporaryDirectory() as scratch:
        for form, command in SCRIPTS.items():
            folder = Path(scratch, form)
            export = [*MTGRAPH, "export", model, folder, "--format", form, *PAIR]
            if subprocess.run(export, stdout=subprocess.DEVNULL).returncode:
                continue  # It has said why the model has no such form.
            if form in ("marian", "bergamot"):
                install(form, folder)
            readme = (folder / "README.md").read_text()
            [snippet] = re.findall(r"^```\w+\n(.*?)^```$", readme, re.MULTILINE | re.DOTALL)
            (folder / command[1]).write_text(snippet)
            environment = os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}
            lines, chrf, seconds = translated(command, cwd=folder, env=environment)
            same = sum(map(str.__eq__, lines, expected)) / len(expected)
            difference = chrf - expected_chrf
            print(f"| {form} | {chrf:.2f} | {difference:+.2f} | {same:.0%} | {seconds:.1f} |")


if __name__ == "__main__":
    main(*sys.argv[1:])
