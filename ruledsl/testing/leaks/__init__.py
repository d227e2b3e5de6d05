"""The built-in property for secrets: games that differ only in a secret look alike to those who lack it."""
