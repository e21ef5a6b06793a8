"""Stand-ins for an earlier model's data, and a job in which a step can read it."""

from mtgraph.config.settings.base import LanguagePair
from mtgraph.corpus.segments import Corpus
from mtgraph.events import Events
from mtgraph.steps.job import Job
from mtgraph.tools import releases

PAIR = LanguagePair("en", "de")
CONFIG = "{experiment: {src: en, trg: de}, datasets: {test: [{name: old}]}}"


def job_in(folder):
    places = [folder / name for name in ("inputs", "outputs", "checkpoint", "scratch")]
    for place in places:
        place.mkdir(parents=True)
    return Job(*places, 1, 0, {}, Events(folder / "events"))


def published(folder, corpora):
    """A version as the first release wrote it."""
    version = folder / "files"
    for name in ("model", "corpora"):
        (version / name).mkdir(parents=True)
    (version / "model/model.json").write_text('{"src": "en", "trg": "de"}')
    (version / "config.yml").write_text(CONFIG)
    for name, pairs in corpora.items():
        Corpus.at(version / "corpora", PAIR, name).write(pairs)
    shelf = folder / "shelf"
    releases.publish(str(shelf), "v1", releases.files_under(version), Events(folder / "events"))
    return shelf
