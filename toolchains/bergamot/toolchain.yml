description: Bergamot, the engine of Firefox's translations, as WebAssembly for Node.js
python: ["3.11", "3.12", "3.13", "3.14"]
platforms: [linux-x86_64, linux-aarch64]
programs: {node: nodejs, npm: npm}
alternative: leave out the evaluation in Firefox's engine
