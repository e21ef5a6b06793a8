import json

from support import aligning


def test_eflomal_finds_the_links_and_follows_copied_words(built, tmp_path):
    first = [("\u200b", "nothing"), ("alpha beta 7", "beta 7 alpha")]
    folder = aligning.tokenized(tmp_path, [*first, *aligning.pairs(600)])
    (folder / "toolchains").mkdir()
    (folder / "toolchains/eflomal").symlink_to(built("eflomal").folder)
    empty, copied, *others = aligning.linked_words(aligning.aligned(folder, aligner="eflomal"))
    assert set(empty) == {("nothing", None)}
    assert set(copied) == {(word, word) for word in ("alpha", "beta", "7")}
    assert aligning.share_right(others) > 0.97
    assert json.loads((folder / "stats.json").read_text())["pairs"] == 602
