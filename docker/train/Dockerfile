# For training, and for the tests. torch brings the CUDA libraries that it needs.
FROM nvidia/cuda:13.0.2-base-ubuntu24.04

# %include-run-task
# %include docker/setup.sh
COPY topsrcdir/docker/setup.sh requirements.txt /setup/
RUN sh /setup/setup.sh /setup/requirements.txt

ENV HOME=/builds/worker LANG=C.UTF-8 PATH=/opt/mtgraph/bin:$PATH
USER worker
WORKDIR /builds/worker
