"""The stages that a run can start or stop at: the kinds that run a step, and Mozilla's names."""

import functools
from fnmatch import fnmatchcase

import msgspec

from mtgraph.shipped import shipped

WHOLE_GRAPH = "all"
LATER = "later"  # a stage of Mozilla's that lies beyond, or beside, all of ours
TOOL_KINDS = ("docker-image", "fetch", "toolchain")

_MOZILLAS = {
    "clean": "clean-corpus corpus-clean-parallel analyze-corpus corpus-analyze-parallel",
    "bicleaner-model": "corpus-clean-parallel-fetch-bicleaner-model",
    "bicleaner": "corpus-clean-parallel-bicleaner-ai",
    "merge": "merge-corpus merge-devset corpus-merge-parallel corpus-merge-devset",
    "vocab": "train-vocab build-vocab",
    "train-teacher": "train-teacher-model finetune-teacher",
    "evaluate": "evaluate-teacher evaluate-teacher-ensemble evaluate-finetuned-teacher",
    WHOLE_GRAPH: "all-pipeline all-pr-pipeline all-pr",
    LATER: "*-mono *-mono-* *-backwards *-student *-quantized *-translated alignments* *shortlist "
    "backtranslations-* collect-* corpus-align-* distillation-* split-* translate-* upload-* "
    "extract-best score cefilter quantize",
}


@functools.cache
def steps() -> dict[str, str]:
    """Return the step that each kind runs. Kinds that run none, such as `lint`, are left out."""
    paths = sorted(shipped("taskcluster").glob("kinds/*/kind.yml"))
    declared = {path.parent.name: msgspec.yaml.decode(path.read_bytes()) for path in paths}
    return {
        name: kind["step"]
        for folder, kind in declared.items()
        if "step" in kind
        for name in kind.get("shown-as", [folder])
    }


def kinds() -> tuple[str, ...]:
    return tuple(sorted(steps()))


def names() -> tuple[str, ...]:
    return (WHOLE_GRAPH, *kinds())


def resolve(name: str) -> str | None:
    """A kind, `WHOLE_GRAPH` or `LATER`."""
    if name in names():
        return name
    matches = (
        stage
        for stage, patterns in _MOZILLAS.items()
        if any(fnmatchcase(name, pattern) for pattern in patterns.split())
    )
    return next(matches, None)
