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
      - overrides.csv
      - datasets/snapshot
    outs:
      - datasets/stages/text

  images:
    cmd: curate images
    deps:
      - datasets/fingerprints/images
      - overrides.csv
      - datasets/stages/text
    params:
      - images
    outs:
      - datasets/stages/images

  dedupe:
    cmd: curate dedupe
    deps:
      - datasets/fingerprints/dedupe
      - overrides.csv
      - datasets/stages/images
    outs:
      - datasets/stages/dedupe

  filter:
    cmd: curate filter
    deps:
      - datasets/fingerprints/filter
      - overrides.csv
      - splits.csv
      - datasets/stages/dedupe
    params:
      - filter.min_photos
      - filter.pool_by_name
      - split.by
    outs:
      - datasets/stages/filter

  split:
    cmd: curate split
    deps:
      - datasets/fingerprints/split
      - overrides.csv
      - splits.csv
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
      - filter
      - split
      - release.version
    outs:
      - datasets/release
      - datasets/reports/rejects.parquet

  report:
    cmd: curate report
    deps:
      - datasets/fingerprints/report
      - datasets/snapshot
      - datasets/stages
      - datasets/release
      - datasets/reports/rejects.parquet
    outs:
      - datasets/reports/index.html

  embed:
    cmd: recognize embed
    deps:
      - datasets/fingerprints/embed
      - datasets/release
    params:
      - embed.encoder
    outs:
      - datasets/embeddings

  audit:
    cmd: recognize audit
    deps:
      - datasets/fingerprints/audit
      - overrides.csv
      - datasets/release
      - datasets/embeddings
    outs:
      - datasets/reports/audit.parquet
      - datasets/reports/audit.csv

  train:
    cmd: recognize train
    deps:
      - datasets/fingerprints/train
      - datasets/release
      - datasets/embeddings
      - datasets/reports/audit.parquet
    params:
      - train
      - bolanos
    outs:
      - datasets/model

  evaluate:
    cmd: recognize evaluate
    deps:
      - datasets/fingerprints/evaluate
      - datasets/release
      - datasets/embeddings
      - datasets/reports/audit.parquet
      - datasets/model
    params:
      - evaluate.seed
    outs:
      - datasets/reports/metrics.json
      - datasets/reports/model.html
      - datasets/reports/plots

  match:
    cmd: recognize match
    deps:
      - datasets/fingerprints/match
      - overrides.csv
      - datasets/release
      - datasets/embeddings
      - datasets/reports/audit.parquet
    outs:
      - datasets/reports/matches.parquet

metrics:
  - datasets/reports/metrics.json

plots:
  - Right name among the top k:
      x: k
      y:
        datasets/reports/plots/top_k.csv: [random_menu, own_menu, all_dishes]
      y_label: share of test photos
