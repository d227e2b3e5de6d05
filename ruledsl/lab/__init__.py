"""Comparisons, sweeps and the designer's report."""
