"""Finding and reading a game's files, the bundled games, and templates for new ones."""
