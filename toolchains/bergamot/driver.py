"""Runs a script in Node.js, and gives it the folder that holds Bergamot's compiled files."""

import json
import shutil
import subprocess
import sys
from pathlib import Path


def run(script: str, request: object) -> object:
    """Send the request to the script as JSON, and return its answer."""
    if not shutil.which("node"):
        sys.exit("Bergamot needs Node.js. On Debian or Ubuntu: `sudo apt-get install nodejs`")
    command = ["node", script, str(Path(__file__).parent / "built/bergamot/lib")]
    node = subprocess.run(command, input=json.dumps(request).encode(), stdout=subprocess.PIPE)
    if node.returncode:
        sys.exit(f"Node.js ended with status {node.returncode}")
    return json.loads(node.stdout)
