description: KenLM's module, lmplz and build_binary
python: ["3.11", "3.12"]
platforms: [linux-x86_64, linux-aarch64]
programs: {c++: build-essential, cmake: cmake}
headers:
  Python.h: python3-dev
  boost/program_options.hpp: libboost-program-options-dev
  boost/test/unit_test.hpp: libboost-test-dev
  boost/thread.hpp: libboost-thread-dev
environment: {MAX_ORDER: "7"} # Bicleaner's character models need more than the usual 6
alternative: leave out `experiment.bicleaner.min-fluency`, and use the builtin scorer
