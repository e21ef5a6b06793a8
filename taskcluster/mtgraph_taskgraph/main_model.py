"""The main branch's latest model that passed its gate, which the address `main` means."""

import json
from typing import Any

from taskcluster.exceptions import TaskclusterRestFailure
from taskgraph.config import GraphConfig
from taskgraph.util import taskcluster

from mtgraph import digest
from mtgraph.config.reading.document import EntryError
from mtgraph.config.sections.evaluation import ModelData
from mtgraph.config.settings import choose_variant, lineage
from mtgraph.config.settings.base import LanguagePair
from mtgraph.config.validated import Config
from mtgraph.plan import addresses
from mtgraph.plan.pinning import RunModel
from mtgraph.plan.references import slug_of
from mtgraph_taskgraph import earlier_runs


def route(config: Config, pair: str, graph_config: GraphConfig) -> str:
    """Of the report, which is indexed only if it succeeds. Only level 3 can write there."""
    name, domain = config.sections.experiment.name or pair, graph_config["trust-domain"]
    unique = f"{slug_of(name)[:40]}-{digest.of_value(name)[:6]}"
    return f"{domain}.v2.{domain}.latest.model.{pair}.{unique}"


def address(
    written: str, pair: LanguagePair, config: Config, graph_config: GraphConfig
) -> RunModel | None:
    if written != addresses.MAIN:
        raise EntryError("Taskcluster has no local runs; use `main`, or a published model")
    try:
        report = taskcluster.find_task_id(route(config, f"{pair.src}-{pair.trg}", graph_config))
    except KeyError:
        return None
    except TaskclusterRestFailure as error:
        if error.status_code != 404:
            raise
        return None
    extra = taskcluster.get_task_definition(report)["extra"]
    model = extra["mtgraph-model"]
    if not (folder := _artifacts(model["task"], graph_config)):
        return None
    prefix = "hf:" if model["family"] == "huggingface" else ""
    return RunModel(f"{prefix}{folder}/model.tar.zst", _data(extra["mtgraph"], graph_config))


def _artifacts(task: str, graph_config: GraphConfig) -> str | None:
    """Return the URL of a task's outputs, unless they are about to expire."""
    if earlier_runs.obstacle_to_reuse(taskcluster.status_task(task), graph_config):
        return None
    root = taskcluster.get_root_url(block_proxy=True)
    return f"{root}/api/queue/v1/task/{task}/artifacts/public/build"


def _data(order: dict[str, Any], graph_config: GraphConfig) -> ModelData | None:
    """Find the model's data among the tasks that its report has read."""
    step, folder = json.loads(order["step"]), ""
    settings = step["settings"]
    if ranking := step["inputs"].get(choose_variant.RANKING):  # The report is of a sweep.
        choosing = order["parents"][ranking["task"]]
        ranked = taskcluster.get_artifact(choosing, f"public/build/{choose_variant.RANKING}")
        number = str(ranked["variants"][0]["number"])
        folder, settings = f"variants/{number}/", settings["variants"][number]["settings"]

    def parent(name: str) -> str | None:
        read = step["inputs"].get(folder + name)
        return order["parents"][read["task"]] if read else None

    merge, recorded = parent("merge/stats.json"), parent(lineage.COMPARISON)
    corpora, own = (_artifacts(task, graph_config) if task else None for task in (merge, recorded))
    # Where a lineage adds nothing, leaving it out lets a repeated run find its tasks in the cache.
    if corpora and own:
        described = taskcluster.get_artifact(recorded, f"public/build/{lineage.DESCRIPTION}")
        own = own if described["inherits"] else None
    if not (corpora or own):
        return None
    return ModelData(settings["src"], settings["trg"], settings["test-sets"], corpora, own)
