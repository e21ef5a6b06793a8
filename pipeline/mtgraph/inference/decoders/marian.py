"""Decodes with Marian, for configs that have `marian-args.decoding-teacher`."""

import sys
from pathlib import Path

from mtgraph.errors import MtgraphError
from mtgraph.inference.decoders.base import Options
from mtgraph.inference.translator import Ids, Translator
from mtgraph.models.formats import marian_format
from mtgraph.models.formats.native_folder import StoredModel
from mtgraph.tools import marian

_GPU_ONLY = ("precision", "fp16")


def create(stored: Path, options: Options) -> Translator:
    model, folder = StoredModel.load(stored), options.scratch
    if model.memory:
        raise MtgraphError(
            "Marian cannot use a model's memory; remove marian-args.decoding-teacher"
        )
    source = model.vocabularies.src
    marian_format.write(model.architecture, model.weights, folder / "model.npz")
    arguments = dict(options.marian_args)
    for name in () if options.gpus else arguments.keys() & _GPU_ONLY:
        print(f"{name}: {arguments.pop(name)} is for GPUs; decoding in float32", file=sys.stderr)
    ours = marian.hardware(options.threads, options.gpus) | {
        "models": [str(folder / "model.npz")],
        "vocabs": model.vocabularies.save(folder),
        "input": [str(folder / "source")],
        "output": str(folder / "target"),
        "beam-size": options.beam_size,
        "normalize": 1,
        "mini-batch": 32,
        "maxi-batch": 100,
        "maxi-batch-sort": "src",
        "no-spm-decode": True,  # a decoded byte could be a line end
        "quiet-translation": True,
    }

    def search(sources: list[Ids]) -> list[list[Ids]]:
        assert options.tool
        text = "".join(f"{source.spelt(source.decode(ids))}\n" for ids in sources)
        (folder / "source").write_text(text, encoding="utf-8")
        marian.run(options.tool, "decode", ours, arguments=arguments, scratch=folder)
        lines = (folder / "target").read_text(encoding="utf-8").split("\n")[:-1]
        if len(lines) != len(sources):
            raise MtgraphError(f"Marian wrote {len(lines)} lines for {len(sources)}")
        target = model.vocabularies.trg
        return [[target.ids_of([*filter(None, line.split(" "))])] for line in lines]

    return Translator(model.vocabularies, search, model.described, options.glossary)
