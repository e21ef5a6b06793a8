"""What can be wrong with a config's distillation, its student and the forms that it exports."""

from collections.abc import Iterator

from mtgraph.config.reading.document import Problem
from mtgraph.config.validated import Config
from mtgraph.plan.experiment import Experiment

_KEYS_OF_SEARCHES = {
    "beam-size": "beam",
    "int8": "beam",
    "temperature": "sampling",
    "top-k": "sampling",
}
_ENGINE_MULTIPLE = 64  # of the sizes that the engine's matrix products take


def contradictions(config: Config, experiment: Experiment) -> Iterator[Problem]:
    yield from _formats(experiment)
    if not (student := experiment.student):
        return
    wanted = config.sections.distillation
    for shard in (text.shards[0].settings for text in experiment.distilled_texts[:1]):
        if wanted.search == "beam" and (shard.candidates or 1) > shard.beam_size:
            problem = f"a beam of {shard.beam_size} cannot give {shard.candidates} candidates"
            yield ("distillation", "beam-size"), f"{problem}; set distillation.candidates"
    if experiment.other_direction and experiment.data.given["distilled"]:
        problem = "these are for one direction; train the other with a config of its own"
        yield ("datasets", "distilled"), problem
    if experiment.other_direction and student.stage.start:
        yield ("student", "model"), "with both directions, this must be a preset"
    if "bergamot" in experiment.export_formats or student.section.evaluate_in_firefox:
        for key in ("width", "feed-forward"):
            if (size := student.stage.written.get(key, 0)) % _ENGINE_MULTIPLE:
                nearest = _ENGINE_MULTIPLE * max(1, round(size / _ENGINE_MULTIPLE))
                yield (
                    ("student", key),
                    f"Firefox's engine needs a multiple of {_ENGINE_MULTIPLE}, such as {nearest}; "
                    "or leave bergamot out of export.formats",
                )


def leftovers(config: Config, experiment: Experiment) -> Iterator[Problem]:
    sections, written = config.sections, config.document.data.get("distillation") or {}
    if sections.marian_args.training_student and not (
        sections.student and sections.student.engine == "marian"
    ):
        yield ("marian-args", "training-student"), "only `student.engine: marian` reads this"
    if not (student := experiment.student):
        if "distillation" in config.document.data:
            yield ("distillation",), "needs a `student` section, even an empty one"
        return
    if student.section.vocabulary_size and not student.vocabulary:
        yield ("student", "vocabulary-size"), "the pretrained model brings its own vocabulary"
    if not experiment.teacher and config.document.data.get("teacher"):
        yield ("teacher",), "there is no training data, and the student needs no teacher"
    if not (texts := experiment.distilled_texts):
        if written:
            yield ("distillation",), "no teacher has any text to translate"
        return
    for key, search in _KEYS_OF_SEARCHES.items():
        if key in written and texts[0].model.endpoint:
            yield ("distillation", key), "the server decides this; see teacher.endpoint"
        elif key in written and sections.distillation.search != search:
            yield ("distillation", key), f"only `search: {search}` reads this"


def _formats(experiment: Experiment) -> Iterator[Problem]:
    formats = set(experiment.export_formats)
    if "bergamot" in formats and not experiment.student:
        yield ("export", "formats"), "bergamot is the form of a student; add a `student` section"
    if experiment.final_stage.written.get("decoder") == "ssru":
        for name in sorted(formats & {"ctranslate2", "huggingface"}):
            yield ("export", "formats"), f"a model with the ssru decoder has no {name} form"
