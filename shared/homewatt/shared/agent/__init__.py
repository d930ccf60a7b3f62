"""A specialist: its local answer, and a language model that may do better."""
