# The base image with compilers and npm, for building toolchains.
ARG DOCKER_IMAGE_PARENT
FROM $DOCKER_IMAGE_PARENT

USER root
RUN apt-get update \
 && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
      build-essential cmake npm python3-dev zlib1g-dev libbz2-dev liblzma-dev libopenblas-dev \
      libboost-program-options-dev libboost-system-dev libboost-test-dev libboost-thread-dev \
 && rm -rf /var/lib/apt/lists/*
USER worker
