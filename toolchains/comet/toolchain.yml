description: COMET, with the older transformers and NumPy that it needs
python: ["3.11", "3.12"]
platforms: [linux-x86_64, linux-aarch64]
resolve: true # a CUDA build of torch names NVIDIA's libraries, pinned, and a CPU build does not
alternative: use BLEU and chrF, which need no toolchain
