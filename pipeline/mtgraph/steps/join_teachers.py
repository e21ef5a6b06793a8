"""Puts the teachers into one model folder, from which they translate together."""

import shutil

from msgspec import structs

from mtgraph.config.settings.join_teachers import Settings
from mtgraph.models.formats import description
from mtgraph.steps.job import STATS, Job


def run(settings: Settings, job: Job) -> None:
    members, folder = job.numbered("members"), job.outputs / "model"
    for member in members:
        shutil.copytree(member, folder / "members" / member.name)
    structs.replace(description.read(members[0]), family="ensemble", architecture=None).write(
        folder
    )
    job.write_json(STATS, {"members": len(members)})
