# Distils t5-small into a student for Firefox, from English image captions alone (Young et al.,
# 2014; Elliott et al., 2016; for research and education). The German references only validate and
# test. It is sized for two cores, and needs the `huggingface` extra and Node.js.

experiment:
  name: t5-small-student
  src: en
  trg: de

datasets:
  mono-src:
    - name: url_https://raw.githubusercontent.com/multi30k/dataset/master/data/task2/raw/train.2.en.gz
      sha256: d79dd70a9eafb2d1fe40151621278c4ae69b3c148c5052a53d7c7a41bf3ba023
  devtest:
    - name: url_https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw/val.[LANG].gz
      sha256:
        - 14f7d25ddd868909a9213e361768460edcacdd6ab9d1e77b92560dc10c10dc28
        - f0cba2f995189cf5770f29a8a9a537a3ad3f51657ad873405082ff6863a5e75a
  test:
    - name: url_https://raw.githubusercontent.com/multi30k/dataset/master/data/task1/raw/test_2016_flickr.[LANG].gz
      sha256:
        - 611d361c6334bc7246101d48097c13cf5c4413c5befc793cc629934359d532d9
        - 9204244e408ccb38d2a55cfcd344df15005fc42a07a6e55ca6c52b6ababb8cc8

teacher:
  model: hf:google-t5/t5-small
  epochs: 0

# On a CPU, more sentences are worth more than more candidates for each.
distillation:
  candidates: 1

student:
  model: nano
  epochs: 3
  evaluate-in-firefox: true
