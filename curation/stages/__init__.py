"""The stages between snapshot and release. Each module has a `run(batch)`."""

STAGES = ("text", "images", "dedupe", "filter", "split")
