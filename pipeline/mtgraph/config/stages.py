"""The stages that a run can start or stop at: the kinds that run a step, and Mozilla's names."""

import functools
from fnmatch import fnmatchcase
from pathlib import Path

from mtgraph.config.shipped import shipped

WHOLE_GRAPH = "all"
LATER = "later"  # a stage of Mozilla's that lies beyond, or beside, all of ours
TOOL_KINDS = ("docker-image", "fetch", "toolchain")
_STEPS = Path(__file__).parents[1] / "steps"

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
def kinds() -> tuple[str, ...]:
    every = (kind.parent.name for kind in shipped("taskcluster").glob("kinds/*/kind.yml"))
    return tuple(sorted(k for k in every if (_STEPS / f"{k.replace('-', '_')}.py").exists()))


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
