"""A real S3 server on loopback."""

import contextlib
import os
import socket
import subprocess

from support.project import until

SECRET = "s3cr3t-for-the-test"


@contextlib.contextmanager
def serving(folder):
    """Yields the environment that reaches it. It has the bucket `models`."""
    (folder / "models").mkdir(parents=True)
    with socket.create_server(("127.0.0.1", 0)) as probe:
        host, port = probe.getsockname()
    options = [f"--addr={host}:{port}", f"--auth-key=tester,{SECRET}", f"--config={os.devnull}"]
    with subprocess.Popen(["rclone", "serve", "s3", *options, folder]) as server:
        try:
            until(lambda: _listens(host, port))
            yield {
                "AWS_ENDPOINT_URL": f"http://{host}:{port}",
                "AWS_ACCESS_KEY_ID": "tester",
                "AWS_SECRET_ACCESS_KEY": SECRET,
                "AWS_DEFAULT_REGION": "us-east-1",
                "AWS_EC2_METADATA_DISABLED": "true",
            }
        finally:
            server.terminate()


def _listens(*address):
    with socket.socket() as client:
        return client.connect_ex(address) == 0
