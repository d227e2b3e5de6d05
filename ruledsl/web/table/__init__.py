"""The game being played in the sandbox."""
