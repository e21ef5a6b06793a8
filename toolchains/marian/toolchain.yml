description: Marian, from its own wheel
python: ["3.11", "3.12"]
platforms: [linux-x86_64]
alternative: set `teacher.engine` to torch, or `teacher.marian-toolchain` to marian-source
