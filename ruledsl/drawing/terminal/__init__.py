"""Positions drawn in characters."""
