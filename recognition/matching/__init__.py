"""Proposing a dish for each untagged photo, and accepting the sure proposals."""
