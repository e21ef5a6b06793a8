"""Trains a Bicleaner language pack, and scores pairs with one."""

import functools
import gzip
import io
import os
import subprocess
import sys
import tempfile
from argparse import Namespace
from collections import Counter
from pathlib import Path
from typing import Any

import eflomal
from bicleaner import bicleaner_train, classify
from bicleaner.tokenizer import Tokenizer
from hardrules.lm import DualLMFluencyFilter, DualLMStats, LMFluencyFilter, LMType
from sklearn.model_selection import GridSearchCV

Pairs = list[list[str]]
Sentences = list[list[str]]

_RAREST_TRANSLATION = 0.1  # relative to a word's commonest, as in Bicleaner's own pruning


def train(
    folder: str, languages: list[str], dictionary_pairs: Pairs, classifier_pairs: Pairs, seed: int
) -> None:
    """Dictionaries that had seen the classifier's pairs would make every real pair look easy."""
    os.chdir(folder)  # so that the pack names its files by relative paths
    texts = map(list, zip(*dictionary_pairs, strict=True))
    sides = [
        [[token.lower() for token in tokens] for tokens in Tokenizer(None, language).tokenize(text)]
        for language, text in zip(languages, texts, strict=True)
    ]
    links = _aligned_words(*sides)
    _write_dictionary("source.dict.gz", links)
    _write_dictionary("target.dict.gz", Counter({(t, s): n for (s, t), n in links.items()}))
    for name, sentences in zip(("source", "target"), sides, strict=True):
        counts = Counter(word for sentence in sentences for word in sentence)
        _write(f"{name}.freq.gz", [f"{n} {word}" for word, n in reversed(counts.most_common())])

    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as corpus:
        corpus.writelines(f"{src}\t{trg}\n" for src, trg in classifier_pairs)
        corpus.flush()
        options = {
            "metadata": "metadata.yaml",
            "classifier": "classifier.joblib",
            "source_lang": languages[0],
            "target_lang": languages[1],
            "source_dictionary": "source.dict.gz",
            "target_dictionary": "target.dict.gz",
            "source_word_freqs": "source.freq.gz",
            "target_word_freqs": "target.freq.gz",
            "lm_file_sl": "source.lm",
            "lm_file_tl": "target.lm",
            "processes": os.environ["OMP_NUM_THREADS"],
            "block_size": 1000,
            "seed": seed,
        }
        flags = [
            "--treat_oovs",
            "--normalize_by_length",
            "--disable_lang_ident",
            "--relative_paths",
        ]
        sys.argv[1:] = [corpus.name, *flags, *(f"--{k}={v}" for k, v in options.items())]
        bicleaner_train.GridSearchCV = _NoSearch
        LMFluencyFilter._estimate_kenlm = staticmethod(_estimate_kenlm)
        bicleaner_train.main()


def _estimate_kenlm(corpus: str, model: str, options: str) -> None:
    """Bicleaner's own puts these paths through a shell, and lets lmplz take most of the memory."""
    arpa = f"{model}.arpa"
    files = [f"--text={corpus}", f"--arpa={arpa}"]
    subprocess.run(["lmplz", *options.split(), "--memory=1G", *files], check=True)
    subprocess.run(["build_binary", arpa, model], check=True)


class _NoSearch(GridSearchCV):  # type: ignore[misc]
    """Takes Bicleaner's default forest, where its search would grow fifty more."""

    def fit(self, *arguments: Any, **options: Any) -> Any:
        self.set_params(param_grid={}, cv=2, n_jobs=1)
        return super().fit(*arguments, **options)


def _aligned_words(sources: Sentences, targets: Sentences) -> Counter[tuple[str, str]]:
    """Counts the links on which eflomal's two directions agree."""
    with tempfile.TemporaryDirectory() as folder:
        forward, backward = Path(folder) / "forward", Path(folder) / "backward"
        lines = ([" ".join(sentence) for sentence in side] for side in (sources, targets))
        eflomal.Aligner().align(
            *lines, links_filename_fwd=str(forward), links_filename_rev=str(backward)
        )
        alignments = (path.read_text().splitlines() for path in (forward, backward))
        return Counter(
            (source[int(link.split("-")[0])], target[int(link.split("-")[1])])
            for source, target, one, other in zip(sources, targets, *alignments, strict=True)
            for link in sorted(set(one.split()) & set(other.split()))
        )


def _write_dictionary(name: str, links: Counter[tuple[str, str]]) -> None:
    """Each line holds a translation, the word, and the translation's probability."""
    totals: Counter[str] = Counter()
    commonest: Counter[str] = Counter()
    for (word, _), count in links.items():
        totals[word] += count
        commonest[word] = max(commonest[word], count)
    lines = [
        f"{translation} {word} {count / totals[word]:.6f}"
        for (word, translation), count in sorted(links.items())
        if count >= _RAREST_TRANSLATION * commonest[word]
    ]
    _write(name, lines)


def _write(name: str, lines: list[str]) -> None:
    Path(name).write_bytes(gzip.compress("".join(f"{line}\n" for line in lines).encode(), mtime=0))


def score(metadata: str, pairs: Pairs) -> list[float]:
    """The classifier's probability, or 0 where the pack's language models object.

    Bicleaner's other hard rules are the `clean` task's business, and would download a model.
    """
    settings, tokenizers, fluency = _loaded(metadata)
    output = io.StringIO()
    classify.classify(settings, (f"{s}\t{t}" for s, t in pairs), output, *tokenizers, None)
    return [
        0.0 if fluency and fluency.score(*pair) < settings.lm_threshold else float(value)
        for pair, value in zip(pairs, output.getvalue().split(), strict=True)
    ]


@functools.cache
def _loaded(metadata: str) -> tuple[Namespace, list[Any], Any]:
    parser, *_ = classify.argument_parser()
    flags = ["--scol=1", "--tcol=2", "--score_only", "--disable_hardrules"]
    arguments = parser.parse_args([os.devnull, "-", metadata, *flags])
    settings = classify.load_metadata(arguments, parser)
    settings.block_size = 10_000
    pack = settings.metadata_yaml
    languages = settings.source_lang, settings.target_lang
    fluency = None
    if "source_lm" in pack:
        fluency = DualLMFluencyFilter(LMType[pack["lm_type"]], *languages, None, None)
        kinds = ("clean_mean", "clean_stddev", "noisy_mean", "noisy_stddev")
        models = (str(Path(metadata).parent / pack[key]) for key in ("source_lm", "target_lm"))
        fluency.load(*models, DualLMStats(*(pack[f"{kind}_perp"] for kind in kinds)))
    # Never the tokeniser commands that a pack may name.
    return settings, [Tokenizer(None, language) for language in languages], fluency
