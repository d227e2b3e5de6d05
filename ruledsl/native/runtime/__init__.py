"""Compiles, caches and calls machine code."""
