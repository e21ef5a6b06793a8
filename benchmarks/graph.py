"""How fast the whole Taskcluster graph is generated, start-up included. Usage: no arguments"""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml
from harness import cpu_time

REPOSITORY = Path(__file__).parents[1]
REPEATS = 5


def measure(command, **env):
    """The output, and the least CPU time of several runs."""
    times = []
    for _ in range(REPEATS):
        with cpu_time() as used:
            output = subprocess.check_output(
                command, cwd=REPOSITORY, env=os.environ | env, stderr=subprocess.DEVNULL, text=True
            )
        times.append(used.seconds)
    return output, min(times)


def generate(training_sets, test_sets):
    datasets = {
        "train": [f"pypi_train{index}==1" for index in range(training_sets)],
        "test": [f"pypi_test{index}==1" for index in range(test_sets)],
    }
    config = {"experiment": {"src": "en", "trg": "de"}, "datasets": datasets, "rl": {}}
    with tempfile.NamedTemporaryFile("w", suffix=".yml") as file:
        yaml.safe_dump(config, file)
        file.flush()
        command = [Path(sys.executable).with_name("taskgraph"), "full"]
        labels, seconds = measure(command, MTGRAPH_CONFIG=file.name)
    tasks = len(labels.split())
    print(f"{training_sets} + {test_sets} sets: {tasks} tasks in {seconds:.2f} CPU-s", end=", ")
    print(f"{tasks / seconds:.0f} per CPU-second")
    return seconds


if __name__ == "__main__":
    _, floor = measure([sys.executable, "-c", "import taskgraph.main, taskgraph.generator"])
    print(f"importing Taskgraph alone: {floor:.2f} CPU-s")
    small, large = generate(226, 12), generate(2260, 120)
    print(f"ten times the config costs {large / small:.1f} times as much")
