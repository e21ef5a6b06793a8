# For training, and for the tests. torch brings the CUDA libraries that it needs.
FROM nvidia/cuda:13.0.2-base-ubuntu24.04

# %include-run-task
# %include docker/setup.sh
COPY topsrcdir/docker/setup.sh requirements.txt /setup/
RUN sh /setup/setup.sh /setup/requirements.txt

# Marian, so that a task which has the same pins need not install it.
# %include toolchains/marian/requirements.txt
ENV MTGRAPH_PREINSTALLED_TOOLCHAINS=/opt/toolchains
COPY topsrcdir/toolchains/marian/requirements.txt /opt/toolchains/marian/
RUN python3 -m venv /opt/toolchains/marian \
 && /opt/toolchains/marian/bin/pip install --no-cache-dir --no-deps -r /opt/toolchains/marian/requirements.txt

ENV HOME=/builds/worker LANG=C.UTF-8 PATH=/opt/mtgraph/bin:$PATH
USER worker
WORKDIR /builds/worker
