# Marian's build writes into its source tree.
cp -RL "$SOURCE" source
cuda=$NEEDED/cuda-toolkit
# Its own switches end at Ampere, and CUDA 13 starts at Turing.
architectures=$(for sm in 75 80 86 89 90 100 120; do printf -- '-gencode=arch=compute_%s,code=sm_%s;' $sm $sm; done)
cmake -S source -B build -DCMAKE_BUILD_TYPE=Release -DBUILD_ARCH=x86-64-v3 \
  -DCOMPILE_CPU=ON -DCOMPILE_CUDA=ON -DUSE_SENTENCEPIECE=ON -DUSE_MKL=OFF -DUSE_NCCL=OFF \
  -DCUDA_TOOLKIT_ROOT_DIR="$cuda" -DCUDA_NVCC_FLAGS="$architectures" \
  -DCOMPILE_KEPLER=OFF -DCOMPILE_MAXWELL=OFF -DCOMPILE_PASCAL=OFF -DCOMPILE_VOLTA=OFF \
  -DCOMPILE_TURING=OFF -DCOMPILE_AMPERE=OFF -DCOMPILE_AMPERE_RTX=OFF
cmake --build build --target marian_train --parallel "$JOBS"
mkdir "$OUT/bin" "$OUT/lib"
cp build/marian "$OUT/bin"
# The images that run it have no BLAS.
ldd build/marian | awk '/libopenblas|libgfortran|libquadmath/ {print $3}' | xargs -r cp -t "$OUT/lib"
