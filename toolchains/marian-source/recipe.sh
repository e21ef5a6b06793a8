# Marian's build writes into its source tree.
cp -RL "$SOURCE" source

# Marian's CMake expects a git checkout, which the fetch task does not keep. It reads `.git`, and
# runs git commands that would otherwise act on whichever repository lies around this folder.
git init --quiet source
mkdir -p source/.git/logs
touch source/.git/logs/HEAD
echo '#define GIT_REVISION "built by mtgraph"' > source/src/common/git_revision.h

# Each new compiler finds something new to warn of.
sed -i 's/-Werror;/-Wno-error;/' source/CMakeLists.txt

set -- -DCOMPILE_CUDA=OFF
if [ "$GPU_ARCHITECTURES" ]; then
  # CUDA 13 dropped these three classes. The wheels of CUDA 12, which has them, lack nvcc.
  sed -i 's/ : public thrust::unary_function<int, int>//' source/src/tensors/gpu/cumsum.cu
  sed -i -e 's/cub::CountingInputIterator<int>/thrust::counting_iterator<int>/' \
    -e 's/cub::TransformInputIterator<int, TransformOp, CountingIt>/thrust::transform_iterator<TransformOp, CountingIt, int>/' \
    source/src/tensors/gpu/topk.cu

  # Marian's own switches end at Ampere, so they are all off.
  flags=$(for sm in $GPU_ARCHITECTURES; do printf -- '-gencode=arch=compute_%s,code=sm_%s;' $sm $sm; done)
  set -- -DCOMPILE_CUDA=ON -DUSE_NCCL=OFF \
    -DCUDA_TOOLKIT_ROOT_DIR="$NEEDED/cuda-toolkit" -DCUDA_NVCC_FLAGS="$flags" \
    -DCOMPILE_KEPLER=OFF -DCOMPILE_MAXWELL=OFF -DCOMPILE_PASCAL=OFF -DCOMPILE_VOLTA=OFF \
    -DCOMPILE_TURING=OFF -DCOMPILE_AMPERE=OFF -DCOMPILE_AMPERE_RTX=OFF
fi

# Slim is Release without debugging symbols. Unless it is told not to, Marian adds AVX-512 to any
# BUILD_ARCH, and the program would then die on the many processors that lack it.
cmake -S source -B build -DCMAKE_BUILD_TYPE=Slim -DBUILD_ARCH=x86-64-v3 -DCOMPILE_AVX512=OFF \
  -DCOMPILE_CPU=ON -DUSE_SENTENCEPIECE=ON -DUSE_MKL=OFF -DUSE_TCMALLOC=OFF -DUSE_DOXYGEN=OFF "$@"
cmake --build build --target marian_train --parallel "$JOBS"
mkdir "$OUT/bin" "$OUT/lib"
cp build/marian "$OUT/bin"
# The images that run it have no BLAS.
ldd build/marian | awk '/blas\.so|libgfortran|libquadmath/ && !/cublas/ {print $3}' | xargs -r cp -t "$OUT/lib"
