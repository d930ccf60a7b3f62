"""Devices, the planner, proposals, execution and the audit log."""
