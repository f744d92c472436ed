"""What the user has decided: overrides, pins and takedowns, and the records that they mean."""
