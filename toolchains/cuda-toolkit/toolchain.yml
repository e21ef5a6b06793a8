description: CUDA's compiler, headers and libraries, from NVIDIA's own packages
python: ["3.11", "3.12", "3.13", "3.14"]
platforms: [linux-x86_64, linux-aarch64]
programs: {c++: build-essential}
alternative: set `teacher.marian-toolchain` to marian, whose wheel has CUDA built in
