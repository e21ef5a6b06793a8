"""The config's `slurm` section."""

import voluptuous as vol

from mtgraph.config import stages
from mtgraph.config.schema.validators import (
    COUNT,
    Choice,
    Flag,
    ListOf,
    MappingOf,
    Number,
    Pattern,
    Section,
    Validator,
    optional,
)

# A step would not know of cores or GPUs that were asked for this way.
_OURS = [
    "cpus-per-.*",
    "gpus.*",
    "gres",
    "ntasks.*",
    "nodes",
    "array",
    "dependency",
    "job-name",
    "output",
]
_NAME = Pattern(r"[\w.,@-]+", "a name")
_JOB: dict[vol.Marker, Validator] = {
    optional("partition", "Else the cluster's default"): _NAME,
    optional("account", "Else yours"): _NAME,
    optional("cores", "For a task that can use several; else up to 4, or 8 to train"): COUNT,
    optional("gpus", "For a task that can use any; else 1 if the partition has some"): Number(
        0, whole=True
    ),
    optional("gpu-type", "As the cluster calls it, such as `a100`"): _NAME,
    optional("memory", "Such as `16G`; else the partition's default"): Pattern(
        r"\d+[MGT]", "a size such as 500M or 16G"
    ),
    optional("time", "`MINUTES`, `H:MM:SS` or `DAYS-H`; else the partition's default"): Pattern(
        r"(\d+-)?\d+(:\d+){0,2}", "a time such as 90, 12:00:00 or 2-0"
    ),
    optional("options", "Further ones for `sbatch`, such as `--qos=long`"): ListOf(
        Pattern(
            rf"--(?!({'|'.join(_OURS)})(=|$))[a-z][a-z-]*(=.*)?",
            "a long option that mtgraph does not set itself, such as --qos=long",
        )
    ),
}

SLURM = Section(
    {
        **_JOB,
        optional("kinds", "The same keys for one kind's jobs, by its name", {}): MappingOf(
            Section(_JOB), Choice("kind", stages.kinds())
        ),
        optional("offline-nodes", "Keep all use of the network to this node", False): Flag(),
    }
)
