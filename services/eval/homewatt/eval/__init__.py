"""Simulated users, the 23 metrics, matrices and reports."""
