"""The checked tree: what the checker gives, and what the later passes and the editor read."""
