"""Hosts for one service on AWS: as Lambda functions, or as a process that polls."""
