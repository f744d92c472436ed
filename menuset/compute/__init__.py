"""A cached map over shards, in a process pool or on Ray."""
