"""The built-in aligner beside eflomal on Multi30k: their speeds, and how far their links agree.

Usage: alignment.py WORK_DIR. It builds eflomal there, which needs a C compiler.
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import cpu_time, multi30k_config, run

from mtgraph.config import toolchains
from mtgraph.models.tokenizers.vocabulary import Vocabularies
from mtgraph.tools.environment import python_of
from mtgraph.tools.tool import Tool
from mtgraph.training.alignment import builtin, eflomal
from mtgraph.training.alignment.base import AlignerTools
from mtgraph.training.alignment.blocks import aligned_blocks
from mtgraph.training.alignment.words import WordSplitter
from mtgraph.training.data.alignments import UNALIGNED
from mtgraph.training.data.tokens import TokenizedData


def eflomal_tool(config, work_dir, folder):
    [built] = run(config, work_dir, "--target=toolchain")["toolchain"]
    (folder / "built").mkdir()
    (folder / "built/eflomal").symlink_to(built / "toolchain")
    (folder / "driver.py").symlink_to(toolchains.file_of("eflomal", "driver.py"))
    python_of([built / "toolchain"])  # so that installing it is not timed
    return Tool(folder)


def linked_words(corpus, pieces, links):
    """Returns the source word of each target piece but the end-of-sentence tokens."""
    source, target = corpus.stretch(0, len(corpus))
    first_pieces = WordSplitter(pieces.src).split(source, {}).first_pieces
    words = np.searchsorted(first_pieces, target.spread(source.starts) + links, "right")
    return np.delete(np.where(links == UNALIGNED, UNALIGNED, words), target.lengths.cumsum() - 1)


def main(work_dir):
    config = multi30k_config(toolchains=["eflomal"])
    config["datasets"]["train"] = [{"name": config["datasets"]["train"][0], "trusted": True}]
    outputs = run(config, work_dir, "--target=tokenize")
    corpus = TokenizedData.load(outputs["tokenize"][0] / "tokens").training
    pieces, words, seconds = Vocabularies.load(outputs["vocab"][0]), [], []
    with tempfile.TemporaryDirectory() as folder:
        tools = AlignerTools(eflomal_tool(config, work_dir, Path(folder)), Path(folder))
        for name, aligner in {"builtin": builtin, "eflomal": eflomal}.items():
            with cpu_time() as used:
                blocks = [block.ids for block in aligned_blocks(corpus, pieces, aligner, tools, 1)]
            words.append(linked_words(corpus, pieces, np.concatenate(blocks)))
            seconds.append(used.seconds)
            speed, share = len(corpus) / used.seconds, np.mean(words[-1] != UNALIGNED)
            print(f"{name}: {speed:,.0f} pairs per CPU-second; {share:.1%} of the pieces linked")
    ours, theirs = words
    both = (ours != UNALIGNED) & (theirs != UNALIGNED)
    print(f"builtin is {seconds[1] / seconds[0]:.1f} times as fast")
    print(f"where both link a piece, {np.mean(ours[both] == theirs[both]):.1%} go to the same word")


if __name__ == "__main__":
    main(*sys.argv[1:])
