"""A quantised English-German model in Firefox's engine. Usage: MODEL_FOLDER [test|val]

It prints chrF on Multi30k beside `translate` at the same beam, and how often a `<b>` around one
source word encloses exactly its translation. The word list below, which is model-labelled, decides
what the translation is. A case counts if the output holds exactly one of the listed forms, once.
It is right if the tags enclose that word and no other; spaces and punctuation are not judged.
"""

import re
import sys
import tempfile
from html import escape, unescape
from pathlib import Path

from harness import MULTI30K_STEMS, multi30k_config, public_data, run
from sacrebleu import corpus_chrf

from mtgraph.config import toolchains
from mtgraph.inference.decoders import bergamot, native
from mtgraph.inference.decoders.base import Options
from mtgraph.tools.tool import Tool


def inflected(stem):
    return " ".join(stem + ending for ending in ("", "e", "em", "en", "er", "es"))


WORDS = {
    "ball": "Ball",
    "beach": "Strand",
    "bench": "Bank",
    "bicycle": "Fahrrad",
    "boat": "Boot",
    "boy": "Junge Jungen",
    "building": "Gebäude Gebäudes",
    "camera": "Kamera",
    "child": "Kind Kindes",
    "children": "Kinder Kindern",
    "city": "Stadt",
    "crowd": "Menge Menschenmenge",
    "dog": "Hund",
    "dogs": "Hunde Hunden",
    "dress": "Kleid",
    "field": "Feld Spielfeld",
    "girl": "Mädchen",
    "grass": "Gras",
    "group": "Gruppe",
    "guitar": "Gitarre",
    "hat": "Hut Mütze",
    "jacket": "Jacke",
    "man": "Mann Mannes",
    "men": "Männer Männern",
    "park": "Park",
    "people": "Leute Leuten Menschen Personen",
    "shirt": "Hemd Shirt Oberteil",
    "sidewalk": "Gehweg Bürgersteig Gehsteig",
    "snow": "Schnee",
    "street": "Straße",
    "table": "Tisch",
    "wall": "Wand Mauer",
    "water": "Wasser",
    "woman": "Frau",
    "women": "Frauen",
    "holding": "hält halten",
    "jumping": "springt springen",
    "playing": "spielt spielen",
    "running": "läuft laufen rennt rennen",
    "sits": "sitzt",
    "sitting": "sitzt sitzen",
    "standing": "steht stehen",
    "stands": "steht",
    "wearing": "trägt tragen",
    "black": inflected("schwarz"),
    "blue": inflected("blau"),
    "brown": inflected("braun"),
    "green": inflected("grün"),
    "large": inflected("groß"),
    "little": inflected("klein"),
    "red": inflected("rot"),
    "small": inflected("klein"),
    "white": inflected("weiß"),
    "yellow": inflected("gelb"),
    "young": inflected("jung"),
    "three": "drei Drei",
    "two": "zwei Zwei",
    "behind": "hinter",
    "under": "unter",
}
WORD = re.compile(r"\w+")


def engine_tool(scratch):
    config = multi30k_config(toolchains=["bergamot"])
    [built] = run(config, scratch / "work", "--target=toolchain")["toolchain"]
    (scratch / "built").mkdir()
    (scratch / "built/bergamot").symlink_to(built / "toolchain")
    (scratch / "driver.py").symlink_to(toolchains.file_of("bergamot", "driver.py"))
    return Tool(scratch)


def tagged(lines):
    """Yield each listed word that occurs once in a line, and the line with that word in bold."""
    for line in lines:
        words = WORD.findall(line.lower())
        for match in WORD.finditer(line):
            if (word := match[0].lower()) in WORDS and words.count(word) == 1:
                before, after = line[: match.start()], line[match.end() :]
                yield word, f"{escape(before, False)}<b>{match[0]}</b>{escape(after, False)}"


def verdicts(engine, lines):
    """Yield for each case that counts whether its tag is in the right place."""
    words, sources = zip(*tagged(lines), strict=True)
    for word, html in zip(words, engine.translate_html(list(sources)), strict=True):
        written = WORD.findall(unescape(re.sub("</?b>", "", html)))
        if len(listed := [each for each in written if each in WORDS[word].split()]) == 1:
            yield WORD.findall(unescape(" ".join(re.findall("<b>(.*?)</b>", html)))) == listed


def main(model, part="test"):
    stem = public_data() / "multi30k" / MULTI30K_STEMS[part]
    lines, references = (stem.with_suffix(s).read_text().splitlines() for s in (".en", ".de"))
    with tempfile.TemporaryDirectory() as temporary:
        tool = engine_tool(scratch := Path(temporary))
        for beam_size in (4, 1):
            options = Options(beam_size, 1, Path(tempfile.mkdtemp(dir=scratch)), tool=tool)
            translator, engine = (each.create(Path(model), options) for each in (native, bergamot))
            ours, theirs = (
                corpus_chrf(each.translate(lines), [references]).score
                for each in (translator, engine)
            )
            scores = f"{theirs:.2f} in the engine, {ours:.2f} by translate ({theirs - ours:+.2f})"
            print(f"beam {beam_size}: chrF {scores}", flush=True)
        right = list(verdicts(engine, lines))  # greedy, as in Firefox
    print(f"<b> is on the right word in {sum(right) / len(right):.1%} of {len(right):,} cases")


if __name__ == "__main__":
    main(*sys.argv[1:])
