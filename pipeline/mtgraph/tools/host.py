"""Runs inside a toolchain's environment, and calls its driver's functions: one JSON line each way.

It must not import mtgraph, which is not installed there.
"""

import json
import os
import runpy
import sys


def serve(driver: str) -> None:
    # What the tool prints goes to the log, and cannot be taken for an answer.
    requests, answers = os.fdopen(os.dup(0)), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    functions = runpy.run_path(driver)
    for line in requests:
        name, arguments = json.loads(line)
        print(json.dumps(functions[name](**arguments)), file=answers, flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
