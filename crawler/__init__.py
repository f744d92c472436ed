"""The outside world -> crawls -> one snapshot."""
