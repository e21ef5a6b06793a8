"""Takes a model from a folder or from the Hub."""

from pathlib import Path

from mtgraph.config.settings.bicleaner_model import Remote
from mtgraph.errors import DataError
from mtgraph.tools import hub


def take(model: Path | Remote, folder: Path, leave_out: list[str]) -> dict[str, str]:
    if isinstance(model, Remote):
        name = str(model.address)
        commit = hub.fetch(name, model.revision, folder, [*hub.PICKLES, *leave_out])
        is_for_tensorflow = any(folder.rglob("*.h5"))
        if not is_for_tensorflow and (
            conversion := hub.add_converted_weights(name, commit, folder)
        ):
            return {name: commit, "weights-revision": conversion}
        return {name: commit}
    if not model.is_dir():
        raise DataError(f"{model} is a file, where the folder of a model was expected")
    hub.copy(model, folder, [*hub.PICKLES, *leave_out])
    return {}
