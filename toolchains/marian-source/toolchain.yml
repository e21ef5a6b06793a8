description: Marian, compiled for the GPUs that its wheel lacks
python: ["3.11", "3.12", "3.13", "3.14"]
platforms: [linux-x86_64]
needs: [cuda-toolkit]
source:
  repository: https://github.com/marian-nmt/marian-dev
  revision: 89ea9a60606f9703f7da72e255e825dd1e331ad0 # 1.12.42, like the wheel
programs: {c++: build-essential, cmake: cmake, git: git}
headers: {cblas.h: libopenblas-dev}
environment: {GPU_ARCHITECTURES: "75 80 86 89 90 100 120"} # Turing, where CUDA 13 starts, to Blackwell
alternative: set `teacher.engine` to torch
