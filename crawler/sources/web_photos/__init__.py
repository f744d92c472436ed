"""Openly licensed photos for dish names: weak labels, since nobody checked what each one shows."""
