"""The part of the context for metrics, the gate and publishing."""

from mtgraph.config.sections import evaluation
from mtgraph.config.settings.gate import BASELINE
from mtgraph.config.validated import Config
from mtgraph_taskgraph.placeholders import Context


def of(config: Config, tests: list[Context], models: list[str], may_publish: bool) -> Context:
    metrics, comet = config.evaluation.metrics, config.evaluation.comet
    publishes = "publish" in config.values
    return {
        "evaluation": {
            "metrics": metrics,
            "plain-metrics": [name for name in metrics if name != "comet"],
            "toolchains": ["comet"] if comet else [],
            "comet-task": f"metric-model-{comet.slug}" if comet else None,
            "resources": {"cores": "all", "gpus": "one"} if comet else {},
        },
        "gate": _gate(config, tests, models) if publishes or "gate" in config.values else None,
        "publish": _publish(config, len(tests)) if publishes and may_publish else None,
    }


def _gate(config: Config, tests: list[Context], models: list[str]) -> Context:
    gate = config.values.get("gate") or evaluation.GATE({})
    return {
        "candidates": [name for name in models if name != BASELINE],
        "baseline": BASELINE if BASELINE in models else None,
        "sets": [
            {"name": test["name"], **{key: gate[key] | test[key] for key in ("floors", "ceilings")}}
            for test in tests
        ],
        "tolerances": gate["tolerances"],
        "level": gate["level"],
    }


def _publish(config: Config, tests: int) -> Context:
    section = config.values["publish"]
    corpora = ["corpus", "devtest", *(f"test-{index}" for index in range(tests))]
    return {
        "settings": {"location": config.evaluation.location, "version": section.get("version")},
        "corpora": corpora if section["corpora"] else [],
    }
