"""Ids that follow from what they name."""

import hashlib


def make_id(*parts: str) -> str:
    """A stable id. The letter in front stops a spreadsheet from reading it as a number."""
    return "x" + hashlib.sha256("\0".join(parts).encode()).hexdigest()[:15]
