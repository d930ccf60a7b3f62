"""Reading a transcript: by rules, or by a model with median voting."""
