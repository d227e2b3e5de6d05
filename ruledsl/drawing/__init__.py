"""Scenes, which say what is shown of a position, and their renderer for the terminal."""
