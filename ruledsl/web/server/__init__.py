"""The HTTP server: its routes, its guard, and what each request does."""
