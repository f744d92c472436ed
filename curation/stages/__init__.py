"""The stages between snapshot and release. Each module has a `run(batch, *parameters)`."""

STAGES = ("text", "images", "dedupe", "filter", "split")
# The sections of params.yaml that each is given.
STAGE_SECTIONS = {"images": ("images",), "filter": ("filter", "split"), "split": ("filter", "split")}
