"""A rules language and design sandbox for tabletop games."""
