description: The word aligner eflomal
python: ["3.11", "3.12"]
platforms: [linux-x86_64]
programs: {cc: build-essential, make: build-essential}
headers: {Python.h: python3-dev}
alternative: set `student.aligner` to builtin
