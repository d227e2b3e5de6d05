"""Shares work among threads and processes, so that no result depends on how many there are."""
