# Paths are relative to this file. Only src, trg and datasets.train are required.
# After a change, `mtgraph why` says what would run again, and why.
# An editor can complete these keys: see `mtgraph schema --help`.

experiment:
  src: $src
  trg: $trg
  seed: 1
  bicleaner:
    # Pairs that score lower are dropped as misaligned. 0 skips scoring.
    default-threshold: 0.5

datasets:
  # file_NAME.[LANG] is two aligned files. file_NAME is one: TSV, CSV, xlsx, TMX, XLIFF and more.
  # Public corpora have names such as opus_Books/v1; `mtgraph init --discover` lists them.
  # For a set that needs no filtering, write {name: file_NAME, trusted: true}.
  train:
$train
  # Validation and test pairs are held out from the training sets, unless you name your own:
  # devtest: ["file_dev.[LANG]"]
  # test: ["file_test.[LANG]"]
  # Text in the target language alone is translated back, and then learned from as pairs.
  # It helps most where there are few real pairs. experiment.mono-max-sentences-trg limits it.
$mono

teacher:
  # auto chooses by the size of the corpus: nano, tiny, base or big. Above nano, use a GPU.
  # To start from a trained model instead, name it: hf:google-t5/t5-small, a path or a URL.
  model: auto

# With this section, the model keeps its training pairs, and follows their near matches. That pays
# for text that repeats itself, such as interface strings.
# memory: {}

# With this one, the model is then tuned by reinforcement learning.
# rl:
#   steps: 300

# With this one, a run fails if its model is significantly worse than the last run's.
# gate:
#   baseline: run:latest
