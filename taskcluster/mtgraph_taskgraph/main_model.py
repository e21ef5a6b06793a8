"""The main branch's latest model that passed its gate, which the address `main` means."""

from taskcluster.exceptions import TaskclusterRestFailure
from taskgraph.config import GraphConfig
from taskgraph.util import taskcluster

from mtgraph import digest
from mtgraph.config.reading.document import EntryError
from mtgraph.config.validated import Config
from mtgraph.plan import addresses
from mtgraph.plan.references import slug_of
from mtgraph_taskgraph import earlier_runs


def route(config: Config, graph_config: GraphConfig) -> str:
    """Of the report, which is indexed only if it succeeds. Only level 3 can write there."""
    experiment, domain = config.sections.experiment, graph_config["trust-domain"]
    name = f"{slug_of(config.name)[:40]}-{digest.of_value(config.name)[:6]}"
    return f"{domain}.v2.{domain}.latest.model.{experiment.src}-{experiment.trg}.{name}"


def address(written: str, config: Config, graph_config: GraphConfig) -> str | None:
    if written != addresses.MAIN:
        raise EntryError("Taskcluster has no local runs; use `main`, or a published model")
    try:
        report = taskcluster.find_task_id(route(config, graph_config))
    except KeyError:
        return None
    except TaskclusterRestFailure as error:
        if error.status_code != 404:
            raise
        return None
    model = taskcluster.get_task_definition(report)["extra"]["mtgraph-model"]
    if earlier_runs.obstacle_to_reuse(taskcluster.status_task(model["task"]), graph_config):
        return None  # it is about to expire
    root = taskcluster.get_root_url(block_proxy=True)
    url = f"{root}/api/queue/v1/task/{model['task']}/artifacts/public/build/model.tar.zst"
    return f"hf:{url}" if model["family"] == "huggingface" else url
