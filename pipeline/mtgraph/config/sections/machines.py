"""The `resources`, `cache`, `slurm` and `taskcluster` sections. None of them changes a digest."""

from typing import Annotated

from mtgraph.config import mozilla, stages
from mtgraph.config.schema.declaration import Count, CountOrZero, Section, validator_of
from mtgraph.config.schema.validators import Choice, KnownKeys, MappingOf, Number, Pattern

# A step would not know of cores or GPUs that were asked for this way.
_OUR_OPTIONS = "cpus-per-.*|gpus.*|gres|ntasks.*|nodes|array|dependency|job-name|output"
_OPTION = Pattern(
    rf"--(?!({_OUR_OPTIONS})(=|$))[a-z][a-z-]*(=.*)?",
    "a long option that mtgraph does not set itself, such as --qos=long",
)
_TIME = Pattern(r"(\d+-)?\d+(:\d+){0,2}", "a time such as 90, 12:00:00 or 2-0")
_Name = Annotated[str, Pattern(r"[\w.,@-]+", "a name")]
_WORKER_CLASSES = KnownKeys.alike(
    {"default": "The class of the kinds not named here. By default each kind has its own."}
    | dict.fromkeys(stages.kinds(), "The class of this kind's workers."),
    Choice("worker class", ["spot", "standard", "gcp-spot", "gcp-standard"]),
)


class Resources(Section, frozen=True):
    cores: Count | None = None
    """The most cores that a run uses, by default all."""
    gpus: CountOrZero | None = None
    """The number of GPUs that a run uses, by default all. They must be there."""
    processes: Count = 1
    """The number of processes that train together where there is no GPU."""
    loader_workers: CountOrZero | None = None
    """The number of processes that prepare batches, by default two for each GPU."""


class Cache(Section, frozen=True):
    location: str
    """The cache's folder, or an address that fsspec knows, such as `s3://…`."""
    write: bool = False
    """Whether this run's results are added to it. Otherwise it is only read."""


class SlurmJob(Section, frozen=True):
    partition: _Name | None = None
    """The partition, by default the cluster's own default."""
    account: _Name | None = None
    """The account to charge, by default yours."""
    cores: Count | None = None
    """The cores of a task that can use several: by default up to 4, or 8 to train."""
    gpus: CountOrZero | None = None
    """The GPUs of a task that can use any: by default 1, if the partition has some."""
    gpu_type: _Name | None = None
    """The type of GPU as the cluster calls it, such as `a100`."""
    memory: Annotated[str, Pattern(r"\d+[MGT]", "a size such as 500M or 16G")] | None = None
    """The memory of a job, such as `16G`. By default the partition decides."""
    time: Annotated[str, _TIME] | None = None
    """The time limit, as `MINUTES`, `H:MM:SS` or `DAYS-H`. By default the partition decides."""
    options: list[Annotated[str, _OPTION]] | None = None
    """Further options of `sbatch`, such as `--qos=long`."""


class Slurm(SlurmJob, frozen=True):
    kinds: Annotated[
        dict[str, SlurmJob], MappingOf(validator_of(SlurmJob), Choice("kind", stages.kinds()))
    ] = {}
    """The keys above for one kind's jobs, under that kind's name."""
    offline_nodes: bool = False
    """Whether the nodes have no network, so that downloads are done where the command runs."""


class Taskcluster(Section, frozen=True):
    ignored = mozilla.foreign_keys("taskcluster")

    worker_classes: Annotated[dict[str, str], _WORKER_CLASSES] = {}
    """Whether each kind runs on pre-emptible workers or on standard ones."""
    chain: Annotated[int, Number(1, 4)] = 1
    """The number of tasks, of up to a day each, in which each training continues."""
