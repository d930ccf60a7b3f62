"""Adapters for one process: SQLite and files."""
