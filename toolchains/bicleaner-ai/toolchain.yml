description: Bicleaner AI, with TensorFlow and the CUDA libraries that it needs
python: ["3.11", "3.12"]
platforms: [linux-x86_64]
alternative: set `experiment.bicleaner.scorer` to embedding or builtin
