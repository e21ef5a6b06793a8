import random
import time

from support import toy
from support.project import TINY_TEACHER

TRAIN = ["--target", "train-teacher"]


def test_a_run_killed_five_times_ends_with_the_same_weights(project):
    project.configure(
        [{"name": project.write_pairs("train", toy.pairs(1200)), "trusted": True}],
        experiment={"spm-vocab-size": 400},
        teacher=TINY_TEACHER
        | {"dropout": 0.1, "epochs": 10, "averaging": 0.9, "accumulation": 2, "validate-every": 20},
        resources={"cores": 1},
    )
    undisturbed = project.run(*TRAIN, "--work-dir", "undisturbed")

    def saved():
        paths = project.folder.glob(".mtgraph/checkpoints/*/training.safetensors")
        return {path: path.stat().st_mtime_ns for path in paths}

    generator = random.Random(1)
    for _ in range(5):
        before, run = saved(), project.start("run", "run.yml", *TRAIN)
        while saved() == before:
            assert run.poll() is None
            time.sleep(0.005)
        time.sleep(generator.uniform(0, 0.1))
        run.kill()
        run.communicate()
    [path] = saved()
    path.with_suffix(".draft").write_bytes(path.read_bytes()[:999])  # as a kill in mid-write leaves

    resumed = project.run(*TRAIN)
    assert "resuming from update" in resumed.stderr
    assert resumed.stats("train-teacher") == undisturbed.stats("train-teacher")
    weights = (
        t.output("train-teacher") / "model/model.safetensors" for t in (resumed, undisturbed)
    )
    assert len({path.read_bytes() for path in weights}) == 1
    assert not saved()
