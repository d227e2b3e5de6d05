"""What commands print, and how people play at a terminal."""
