"""The DVC project of a workspace."""
