stages:
  fingerprint:
    cmd: curate fingerprint
    always_changed: true
    outs:
      - datasets/fingerprints

  # datasets/crawls is neither an output, which DVC would delete, nor a dependency, which a clone lacks.
  collect:
    cmd: crawl collect
    always_changed: true
    params:
      - sources
      - collect.exclude
    outs:
      - datasets/snapshot:
          persist: true

  text:
    cmd: curate text
    deps:
      - datasets/fingerprints/text
      - datasets/snapshot
    outs:
      - datasets/stages/text

  images:
    cmd: curate images
    deps:
      - datasets/fingerprints/images
      - datasets/stages/text
    outs:
      - datasets/stages/images

  dedupe:
    cmd: curate dedupe
    deps:
      - datasets/fingerprints/dedupe
      - datasets/stages/images
    outs:
      - datasets/stages/dedupe

  filter:
    cmd: curate filter
    deps:
      - datasets/fingerprints/filter
      - datasets/stages/dedupe
    params:
      - filter.min_photos
    outs:
      - datasets/stages/filter

  split:
    cmd: curate split
    deps:
      - datasets/fingerprints/split
      - datasets/stages/filter
    params:
      - filter.min_photos
      - split.by
      - split.seed
    outs:
      - datasets/stages/split

  release:
    cmd: curate release
    deps:
      - datasets/fingerprints/release
      - datasets/snapshot
      - datasets/stages
    params:
      - filter.min_photos
      - split.by
    outs:
      - datasets/release
      - datasets/reports/rejects.parquet

  embed:
    cmd: recognize embed
    deps:
      - datasets/fingerprints/embed
      - datasets/release
    outs:
      - datasets/embeddings

  train:
    cmd: recognize train
    deps:
      - datasets/fingerprints/train
      - datasets/release
      - datasets/embeddings
    params:
      - train
    outs:
      - datasets/model

  evaluate:
    cmd: recognize evaluate
    deps:
      - datasets/fingerprints/evaluate
      - datasets/release
      - datasets/embeddings
      - datasets/model
    params:
      - evaluate.seed
    outs:
      - datasets/reports/metrics.json
      - datasets/reports/plots

metrics:
  - datasets/reports/metrics.json

plots:
  - Right name among the top k:
      x: k
      y:
        datasets/reports/plots/top_k.csv: [random_menu, own_menu, all_dishes]
      y_label: share of test photos
