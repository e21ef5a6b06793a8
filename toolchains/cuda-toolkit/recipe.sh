"$PYTHON" -m pip install --quiet --no-index --no-deps --no-compile --target unpacked "$OUT"/wheels/*.whl
rm -r "$OUT/wheels"
mv unpacked/nvidia/cu13/* "$OUT"

# A wheel cannot hold the links by which a linker and nvcc find the libraries.
for library in "$OUT"/lib/*.so.*; do
  ln -sf "$(basename "$library")" "${library%%.so.*}.so"
done
ln -s lib "$OUT/lib64"

cat > check.cu <<'KERNEL'
#include <cublas_v2.h>
__global__ void twice(float* values) { values[threadIdx.x] *= 2; }
int main() {
  cublasHandle_t handle;
  twice<<<1, 1>>>(nullptr);
  return cublasCreate(&handle);
}
KERNEL
"$OUT/bin/nvcc" -arch=sm_90 check.cu -lcublas -o check
