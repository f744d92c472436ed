"""The stages between snapshot and release. Each module has a `run(batch, *parameters)`."""

STAGES = ("text", "images", "dedupe", "filter", "split")
# The sections of params.yaml that each is given.
STAGE_SECTIONS = {"filter": ("filter", "split"), "split": ("filter", "split")}
