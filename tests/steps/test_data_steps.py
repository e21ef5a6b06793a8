"""From files to the merged corpus, through the command line."""

import hashlib
import json
import zipfile

import pytest

from mtgraph.corpus.formats import aligned
from mtgraph.corpus.segments import read_segments
from mtgraph.text.normalize import normalize_lines
from support import toy
from support.project import Tasks, read_pairs

UNSCORED = {"bicleaner": {"default-threshold": 0}}


def test_stray_line_ends_become_spaces_in_every_set(project):
    def with_breaks(pairs):
        marks = "\r\u2028\u2029\x85\v\f"
        return [(s.replace(" ", mark, 1), t) for (s, t), mark in zip(pairs, marks, strict=True)]

    sets = {name: toy.pairs(6, 6 * i) for i, name in enumerate(["corpus", "devtest", "test-0"])}
    train, devtest, test = ([project.write_pairs(n, with_breaks(p))] for n, p in sets.items())
    project.configure(train, devtest=devtest, test=test, experiment=UNSCORED)
    tasks = project.run("--target", "merge")
    assert {name: tasks.pairs("merge", name) for name in sets} == sets
    assert [read_pairs(folder) for folder in tasks.outputs("dataset")] == list(sets.values())
    assert "bicleaner-score" not in tasks.kinds("done")


def test_duplicates_and_twins_of_test_sentences_are_removed_and_counted(project):
    train, devtest, test = toy.pairs(10), toy.pairs(2, 10), [*toy.pairs(2, 12), ("1 2 3", "")]
    leaks = [
        devtest[0],
        (test[0][0].upper().replace(".", "!"), "Das ist eine ganz andere Übersetzung."),
        ("This is quite another source sentence.", test[1][1].lower().rstrip(".")),
    ]
    project.configure(
        [project.write_pairs("a", train + leaks), project.write_pairs("b", train[:4])],
        devtest=[project.write_pairs("dev", devtest)],
        test=[project.write_pairs("test", test)],
        experiment=UNSCORED,
    )
    tasks = project.run("--target", "merge")
    assert tasks.pairs("merge") == train
    assert tasks.stats("merge")["dropped"] == {
        "empty": 0,
        "in-validation-or-test": 3,
        "duplicate": 4,
        "near-duplicate": 0,
        "over-max-sentences": 0,
    }
    assert tasks.pairs("merge", "test-0") == test


def test_a_trusted_set_is_only_normalised_and_can_give_the_held_out_sets(project):
    memory = [("%s  :  %d", "%s : %d"), *toy.pairs(300)]
    trusted = {"name": project.write_pairs("memory", memory), "trusted": True}
    project.configure(
        [trusted, {"name": project.write_pairs("web", toy.pairs(400, 300)), "limit": 99}],
        experiment={"held-out": {"trusted-only": True}},
    )
    tasks = project.run("--target", "merge")

    assert [task["label"] for task in tasks if task["kind"] == "bicleaner-score"] == [
        "bicleaner-score-file-web"
    ]
    assert "400 pairs are too few to train the scorer" in tasks.stderr
    devtest, test, train = (set(tasks.pairs("merge", n)) for n in ("devtest", "test-0", "corpus"))
    assert devtest
    assert test
    assert devtest | test < set(memory)
    assert devtest | test | train == {("%s : %d", "%s : %d"), *toy.pairs(399)}
    assert len(devtest) + len(test) + len(train) == 400


def test_held_out_sets_stay_put_with_another_seed_and_a_small_trusted_set(project):
    web, unscored = project.write_pairs("web", toy.pairs(900)), {"default-threshold": 0}
    project.configure([web], experiment={"bicleaner": unscored})
    before = project.run("--target", "merge")

    reworded = [(src, f"{trg} Ja.") for src, trg in before.pairs("merge", "test-0")[:5]]
    memory = project.write_pairs("memory", [*reworded, *toy.pairs(100, 900)])
    sets = [{"name": memory, "trusted": True}, web]
    project.configure(sets, experiment={"bicleaner": unscored, "seed": 2})
    after = project.run("--target", "merge")
    for name in ("devtest", "test-0"):
        assert len(before.pairs("merge", name)) > 10
        assert set(before.pairs("merge", name)) <= set(after.pairs("merge", name))


def test_a_heavy_loss_is_a_warning_also_when_cached(project):
    project.configure([project.write_pairs("a", toy.pairs(5) + [("Hello", "")] * 5)])
    for _ in range(2):
        tasks = project.run("--target", "clean")
        assert "dropped 5 of 10 pairs (50%), 5 as empty" in tasks.stderr
    assert tasks.stats("clean")["dropped"]["empty"] == 5


def test_thresholds_apply_in_either_spelling_and_keep_an_equal_score(project):
    (project.folder / "sub").mkdir()
    pairs = toy.misalign(toy.pairs(700), 0.2)[0]
    project.configure([project.write_pairs("sub/a", pairs)])
    tasks = project.run("--target", "bicleaner")
    scores = [float(line) for line in read_segments(tasks.output("bicleaner-score") / "scores.zst")]
    stats = tasks.stats("bicleaner")
    assert sum(stats["histogram"].values()) == len(scores)
    assert stats["share-kept-at"]["0.50"] == pytest.approx(stats["kept"] / len(scores), abs=1e-4)

    threshold = sorted(scores)[300]
    for key in ("file_sub/a.[LANG]", "file_sub_a.[LANG]"):
        setting = f"experiment.bicleaner.dataset-thresholds.{key}={threshold}"
        again = project.run("--target", "bicleaner", "--set", setting)
        assert again.kinds("done") <= {"bicleaner"}
        assert again.stats("bicleaner")["kept"] == sum(score >= threshold for score in scores)

    stray = "--set=experiment.bicleaner.dataset-thresholds.file_sub/b.[LANG]=0.1"
    stderr = project.mtgraph("check", "run.yml", stray, status=2).stderr
    assert 'did you mean "file_sub/a.[LANG]"?' in stderr


def test_shuffled_multi30k_pairs_are_dropped(project, public_data):
    raw = aligned.read_files(public_data / "multi30k/train.en", public_data / "multi30k/train.de")
    good = list(zip(*(normalize_lines(list(side)) for side in zip(*raw, strict=True)), strict=True))
    pairs, spoilt = toy.misalign(good, 0.1)
    project.configure([project.write_pairs("noisy", pairs)])
    kept = set(project.run("--target", "bicleaner").pairs("bicleaner"))
    assert len(kept & spoilt) <= 0.05 * len(spoilt)
    assert len(kept - spoilt) >= 0.97 * len(set(pairs) - spoilt)


@pytest.fixture
def wheel(project):
    """A wheel that the real pip finds in a folder."""
    path = project.folder / "demo-1.0-py3-none-any.whl"
    header = 'msgid ""\nmsgstr "Content-Type: text/plain; charset=UTF-8\\n"\n\n'
    members = {
        "demo-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: demo\nVersion: 1.0\n",
        "demo-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nTag: py3-none-any\n",
        "demo/locale/de/LC_MESSAGES/a.po": header + 'msgid "Two\\nlines"\nmsgstr "Zwei\\nZeilen"',
        "demo/locale/zh_TW/LC_MESSAGES/a.po": header + 'msgid "Two\\nlines"\nmsgstr "兩行"',
    }
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    project.env |= {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(project.folder)}
    return path


@pytest.mark.parametrize(
    ("languages", "pair"),
    [(("de", "en"), ("Zwei Zeilen", "Two lines")), (("de", "zh_hant"), ("Zwei Zeilen", "兩行"))],
)
def test_a_wheel_gives_its_catalogues(project, wheel, languages, pair):
    project.configure(["pypi_demo==1.0"], experiment={"src": languages[0], "trg": languages[1]})
    tasks = project.run("--target", "dataset")
    assert tasks.pairs("dataset", languages=languages) == [pair]
    checksum = hashlib.sha256(wheel.read_bytes()).hexdigest()
    assert checksum in json.dumps(tasks.stats("dataset"))


def test_the_wrong_wheel_is_refused(project, wheel):
    entries = ["pypi_demo==1.0", "pypi_demo==2.0"]
    pinned = {"name": "pypi_demo==1.0", "sha256": "a" * 64}
    project.configure(entries, test=[pinned], experiment={"trg": "fr"})
    stderr = project.run("--target", "dataset", status=1).stderr
    assert "has no catalogue for fr; it has: de, zh_hant" in stderr
    assert "no wheel for demo==2.0" in stderr
    assert "but the config asks for another" in stderr


def test_a_set_that_is_filtered_away_is_a_warning_until_nothing_is_left(project):
    junk = project.write_pairs("junk", [("Hello", ""), ("Bye", "")])
    sets = {role: [project.write_pairs(role, toy.pairs(3, 50))] for role in ("devtest", "test")}
    project.configure([junk, project.write_pairs("good", toy.pairs(20))], **sets)
    tasks = project.run("--target", "merge")
    assert "dropped 2 of 2 pairs (100%), 2 as empty" in tasks.stderr
    assert tasks.pairs("merge") == toy.pairs(20)

    project.configure([junk], **sets)
    stderr = project.run("--target", "merge", status=1).stderr
    assert "no training pair is left: the filters dropped 2 of 2 pairs (100%), 2 as empty" in stderr


def test_rules_are_set_per_dataset_and_keep_a_sample(project):
    odd = ("It costs 25 euros.", "Es kostet 31 Euro.")
    lenient = {"name": project.write_pairs("a", [odd]), "clean": {"numbers": False}}
    project.configure([lenient, project.write_pairs("b", [odd, ("Yes", "Ja")])])
    a, b = sorted(project.run("--target", "clean"), key=lambda task: task["label"])[:2]
    assert [read_pairs(Tasks.output_of(task)) for task in (a, b)] == [[odd], [("Yes", "Ja")]]
    stats = json.loads((Tasks.output_of(b) / "stats.json").read_text())
    assert stats["samples"] == {"numbers": [list(odd)]}


def test_twelve_sets_are_joined_in_their_order(project):
    train = [project.write_pairs(f"part{i}", toy.pairs(2, 2 * i)) for i in range(12)]
    sets = {role: [project.write_pairs(role, toy.pairs(3, 50))] for role in ("devtest", "test")}
    project.configure(train, **sets, experiment=UNSCORED)
    assert project.run("--target", "merge").pairs("merge") == toy.pairs(24)
