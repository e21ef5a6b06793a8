// Answers one request of bergamot.py: JSON on stdin, and JSON on stdout.
// The argument is the folder with the engine's two compiled files.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { compileFunction } from "node:vm";

const STEM = join(process.argv[2], "bergamot-translator-worker");
// Firefox supplies these 8-bit operations natively. The module exports its own version of each.
const MATRIX_OPERATIONS = {
  int8_prepare_a: "int8PrepareAFallback",
  int8_prepare_b: "int8PrepareBFallback",
  int8_prepare_b_from_transposed: "int8PrepareBFromTransposedFallback",
  int8_prepare_b_from_quantized_transposed: "int8PrepareBFromQuantizedTransposedFallback",
  int8_prepare_bias: "int8PrepareBiasFallback",
  int8_multiply_and_add_bias: "int8MultiplyAndAddBiasFallback",
  int8_select_columns_of_b: "int8SelectColumnsOfBFallback",
};

function loadEngine() {
  return new Promise((resolve) => {
    const engine = {
      print: console.error, // stdout is for the answer
      onRuntimeInitialized: () => resolve(engine),
      instantiateWasm(imports, receive) {
        const linked = Object.entries(MATRIX_OPERATIONS).map(([wanted, own]) => [
          wanted,
          (...values) => instance.exports[own](...values),
        ]);
        const compiled = new WebAssembly.Module(readFileSync(`${STEM}.wasm`));
        const instance = new WebAssembly.Instance(compiled, {
          ...imports,
          wasm_gemm: Object.fromEntries(linked),
        });
        queueMicrotask(() => receive(instance));
        return {};
      },
    };
    const glue = compileFunction(readFileSync(`${STEM}.js`, "utf8"), ["Module", "require", "__dirname"]);
    glue(engine, createRequire(import.meta.url), process.argv[2]);
  });
}

function loadModel(engine, request) {
  const inMemory = (path, alignment) => {
    const content = path ? readFileSync(path) : [];
    const memory = new engine.AlignedMemory(content.length, alignment);
    if (path) memory.getByteArrayView().set(content);
    return memory;
  };
  const vocabularies = new engine.AlignedMemoryList();
  request.vocabularies.forEach((path) => vocabularies.push_back(inMemory(path, 64)));
  const weights = inMemory(request.model[0], 256);
  const shortlist = inMemory(request.shortlist[0], 64);
  const settings = JSON.stringify(request.settings); // which is YAML too
  return new engine.TranslationModel(settings, weights, shortlist, vocabularies, null);
}

function translate(engine, model, { lines, html }) {
  const sources = new engine.VectorString();
  const options = new engine.VectorResponseOptions();
  for (const line of lines) {
    sources.push_back(line);
    options.push_back({ html, alignment: false, qualityScores: false });
  }
  const responses = new engine.BlockingService({ cacheSize: 0 }).translate(model, sources, options);
  return lines.map((_, index) => responses.get(index).getTranslatedText());
}

const request = await json(process.stdin);
const engine = await loadEngine();
let answer;
try {
  answer = { translations: translate(engine, loadModel(engine, request), request) };
} catch (error) {
  answer = { error: String(error?.message ?? error) };
}
process.stdout.write(JSON.stringify(answer));
