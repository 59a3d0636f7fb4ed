# An image for --on docker://popcorn-tools. It holds the tools that tasks need, and not popcorn.
#
#     docker build -t popcorn-tools examples
#     popcorn doctor --on docker://popcorn-tools
#
# Choose a CUDA version that the host's driver supports.
FROM docker.io/nvidia/cuda:13.0.1-devel-ubuntu24.04

# The base image has nvcc, NVTX and NVIDIA's package source.
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        cuda-nsight-compute-13-0 cuda-nsight-systems-13-0 python3-dev python3-venv \
    && rm -rf /var/lib/apt/lists/*

# PyTorch brings Triton, and its inline extensions need ninja.
RUN python3 -m venv /opt/venv \
    && /opt/venv/bin/pip install --no-cache-dir ninja numpy torch
ENV PATH=/opt/venv/bin:$PATH
