"""Running agents in a built-in home: from a YAML file, and in the studies."""
