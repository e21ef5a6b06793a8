# The programs are in the source distribution, but its wheel leaves them out.
"$PYTHON" -m pip download --quiet --no-deps --no-binary kenlm --requirement "$REQUIREMENTS"
tar -xzf kenlm-*.tar.gz --strip-components 1
# Static, so that they run where there is no Boost.
cmake -S . -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_POLICY_VERSION_MINIMUM=3.5 \
  -DFORCE_STATIC=ON -DKENLM_MAX_ORDER="$MAX_ORDER" -DENABLE_INTERPOLATE=OFF
cmake --build build --target lmplz build_binary --parallel "$JOBS"
mkdir "$OUT/bin"
cp build/bin/lmplz build/bin/build_binary "$OUT/bin"
