"""`curate purge`: removing what was taken down from wherever the workspace still holds it."""
