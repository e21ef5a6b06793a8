#!/bin/sh
# What all the images share: Python, git, Node.js for Bergamot, the user `worker`, and the
# pinned libraries of $1.
# mtgraph's own source stays out, or every commit would change every digest.
set -eu

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install --yes --no-install-recommends ca-certificates git libgomp1 make nodejs \
  python3 python3-venv
rm -rf /var/lib/apt/lists/*

# Ubuntu's images come with a user who holds the id that Taskgraph expects `worker` to have.
if id ubuntu >/dev/null 2>&1; then userdel --remove ubuntu; fi
groupadd --gid 1000 worker
mkdir -p /builds
useradd --uid 1000 --gid 1000 --create-home --home-dir /builds/worker worker

python3 -m venv /opt/mtgraph
/opt/mtgraph/bin/pip install --no-cache-dir --requirement "$1"
mkdir /builds/worker/artifacts
chown -R worker:worker /opt/mtgraph /builds/worker
