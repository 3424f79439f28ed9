"""Batch work as plain functions, run in this process, on the local cores or on a cluster."""
