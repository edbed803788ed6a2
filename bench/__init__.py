"""Measures gqd, and prints the tables of docs/performance.md."""
