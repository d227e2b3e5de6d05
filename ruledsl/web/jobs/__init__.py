"""Long work that the page starts, each job in a process of its own."""
