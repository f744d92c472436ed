# Crawl commands that `dvc repro` runs or resumes, without the word `crawl`. For example:
#   - folder photos/
#   - yelp --region california
# Crawls that you run by hand are used too. With no crawl at all, the demo is crawled.
sources: []

collect:
  # Names of crawls to leave out, as `crawl status` lists them.
  exclude: []

images:
  # The fewest pixels on a photo's shorter side.
  min_side: 64
  # Limits on what the release's sharpness and brightness columns show. Brightness is from 0 to 1.
  min_sharpness: 0
  min_brightness: 0
  max_brightness: 1
  # Your own functions, as module:name. See docs/extending.md.
  filters: []

filter:
  # A dish needs this many photos, after bad and duplicate ones are gone, to be in a split.
  min_photos: 6
  # Count and split equal names in different restaurants as one dish.
  pool_by_name: false

split:
  # dish, restaurant, photo, or origin (train on web photos, test on the restaurants' own).
  by: dish
  seed: 0

release:
  # Raise it before publishing other content to the same place.
  version: 1.0.0

publish:
  # Your tables' own columns that may be published. `curate publish TARGET --dry-run` lists them all.
  columns: []
  # For croissant.json: who made the dataset, and the address of its page.
  creator: null
  url: null

embed:
  # base, large (more often right, and five times as slow), or your own class as module:name.
  encoder: base
  # auto (a GPU if one works, and else the CPU), cpu, cuda, or cuda:N. A GPU needs the model extra.
  device: auto

train:
  # default, zero-shot, the system of one of the papers (bolanos or mkl), or your own class as module:name.
  # The papers' systems need the model extra.
  model: default
  seed: 0

# Read when train.model is bolanos. `recognize grid` searches the first four on validation.
bolanos:
  # euclidean or pearson.
  similarity: euclidean
  # cross-entropy or contrastive.
  loss: contrastive
  # semantic, inception or both. Inception is slow without a GPU: a few photos a second, once.
  features: semantic
  # Weigh a photo more when its dish has few.
  sample_weights: false
  # Validation chooses the best epoch up to this one.
  epochs: 3
  # A ConceptNet Numberbatch .txt or .txt.gz file. Without one, word vectors start from SigLIP 2.
  numberbatch: null

evaluate:
  # Draws the random menus.
  seed: 0

compute:
  # The address of a Ray cluster, such as head.internal:6379. Without one, all work is done here.
  ray: null
  # For workers that share no folder with the workspace: an s3:// prefix that photos are copied to.
  s3: null
