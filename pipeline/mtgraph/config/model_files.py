"""The names under which other programs leave a model's files, the preferred ones first."""

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.zst")
_BEST = [f"model.npz.best-{metric}.npz" for metric in ("chrf", "bleu-detok", "ce-mean-words")]
MARIAN_WEIGHTS = [*(f"final.{name}" for name in _BEST), *_BEST, "model.npz"]


def marian_vocabularies(src: str, trg: str) -> list[tuple[str, str]]:
    pairs = [(f"vocab.{src}.spm", f"vocab.{trg}.spm"), ("vocab.src.spm", "vocab.trg.spm")]
    return [*pairs, ("vocab.spm", "vocab.spm")]
