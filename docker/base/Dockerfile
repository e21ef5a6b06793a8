# For the steps that need no torch.
FROM ubuntu:noble-20251013

# %include-run-task
# %include docker/setup.sh
COPY topsrcdir/docker/setup.sh requirements.txt /setup/
RUN sh /setup/setup.sh /setup/requirements.txt

ENV HOME=/builds/worker LANG=C.UTF-8 PATH=/opt/mtgraph/bin:$PATH
USER worker
WORKDIR /builds/worker
