npm pack --ignore-scripts --loglevel error @browsermt/bergamot-translator@0.4.9
archive=browsermt-bergamot-translator-0.4.9.tgz
echo "9011be93222d839d7448ffdf00549d53ce8f541fd782ffc79779d1756397c41f  $archive" | sha256sum --check
# Only the two compiled files are kept. The package's own classes look for models on the web.
mkdir "$OUT/lib"
tar -xzf "$archive" -C "$OUT/lib" --strip-components 2 --no-same-owner \
  package/worker/bergamot-translator-worker.js package/worker/bergamot-translator-worker.wasm
