"""Who talks and about what: personas and scenarios, as data."""
