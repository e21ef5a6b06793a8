"""The names under which other programs leave a model's files, the preferred ones first."""

from pathlib import Path

ARCHIVES = (".zip", ".tar", ".tar.gz", ".tgz", ".tar.zst")
_BEST = [f"model.npz.best-{metric}.npz" for metric in ("chrf", "bleu-detok", "ce-mean-words")]
MARIAN_WEIGHTS = [*(f"final.{name}" for name in _BEST), *_BEST, "model.npz"]
BERGAMOT_WEIGHTS = "model.*.intgemm*.bin*"  # a pattern; Firefox's models are published gzipped


def marian_vocabularies(src: str, trg: str) -> list[tuple[str, str]]:
    pairs = [(f"vocab.{src}.spm", f"vocab.{trg}.spm"), ("vocab.src.spm", "vocab.trg.spm")]
    pairs += [("vocab.spm", "vocab.spm")]
    pairs += [(f"srcvocab.{src}{trg}.spm", f"trgvocab.{src}{trg}.spm")]
    return [*pairs, (f"vocab.{src}{trg}.spm",) * 2]


def bergamot_files(folder: Path) -> list[Path]:
    """Return the weights and then the vocabularies of a Bergamot folder; of another, nothing."""
    weights = sorted(folder.glob(BERGAMOT_WEIGHTS))[:1]
    split = [
        path for side in ("src", "trg") for path in sorted(folder.glob(f"{side}vocab.*spm*"))[:1]
    ]
    vocabularies = split if len(split) == 2 else sorted(folder.glob("vocab.*spm*"))[:1]
    return weights + vocabularies if weights and vocabularies else []
