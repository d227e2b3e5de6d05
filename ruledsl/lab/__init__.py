"""Statistics, exact solutions and reports."""
