"""The narrow interfaces that both hosts provide, and the limits that both enforce."""
