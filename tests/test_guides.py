"""Follows each guide on a small made-up corpus. tests/slurm follows the guide to Slurm."""

import re
import shutil

import pytest

from support import guides, toy
from support.project import REPOSITORY

# What these print does not depend on the data or on a model.
EXACT = ("mtgraph init", "mtgraph check", "mtgraph export", "mtgraph why", "jq -r '.pools")
PAGES = [*REPOSITORY.glob("*.md"), *REPOSITORY.glob("docs/**/*.md")]


def assert_as_shown(commands):
    assert commands
    for command in commands:
        if command.line.startswith(EXACT):
            assert command.printed == command.shown, command.line
        elif command.line.startswith("mtgraph run"):
            assert models_in(command.shown) - {"rl-finetune"} <= models_in(command.printed)


def models_in(output):
    return set(re.findall(r"^(\S+) .*@\w+ +\d+\.\d ", output, re.M))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    toy.write_files_of_the_guides(folder := tmp_path_factory.mktemp("guides"))
    return folder, guides.follow(guides.FIRST, folder)[0]


@pytest.mark.slow
def test_the_first_guide(first):
    assert_as_shown(first[1])


@pytest.mark.parametrize(
    "name", ["corrections-in-ci", "firefox-student", "house-style", "small-language"]
)
@pytest.mark.slow
@pytest.mark.long(minutes=3)
def test_a_guide_that_goes_on_from_the_first(first, name, tmp_path):
    folder = shutil.copytree(first[0], tmp_path / name, symlinks=True)
    assert_as_shown(guides.follow(name, folder)[0])


@pytest.mark.parametrize("name", ["from-mozilla", "taskcluster"])
@pytest.mark.slow
def test_a_guide_that_trains_nothing(name, tmp_path):
    if name == "taskcluster" and not shutil.which("jq"):
        pytest.skip("jq is not installed")
    assert_as_shown(guides.follow(name, tmp_path)[0])


def anchors_of(page):
    text = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)
    headings = re.findall(r"^#+ (.+)", text, re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_in_the_manual_leads_somewhere():
    broken = []
    for page in PAGES:
        text = re.sub(r"^```.*?^```|`[^`\n]*`", "", page.read_text(), flags=re.M | re.S)
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors_of(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_the_readme_leads_to_every_page():
    readme = (REPOSITORY / "README.md").read_text()
    names = (str(page.relative_to(REPOSITORY)) for page in PAGES if page.name != "README.md")
    assert [name for name in names if f"({name}" not in readme] == []
