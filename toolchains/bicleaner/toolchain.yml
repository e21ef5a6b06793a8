description: Bicleaner, with eflomal to train it
python: ["3.11", "3.12"]
platforms: [linux-x86_64]
needs: [kenlm]
programs: {cc: build-essential, make: build-essential}
headers: {Python.h: python3-dev}
alternative: set `experiment.bicleaner.scorer` to builtin
