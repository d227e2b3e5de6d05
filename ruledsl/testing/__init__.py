"""Property tests, scenarios, coverage, diff and mutation."""
