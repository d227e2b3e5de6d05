"""A table that people join from their own devices, each by the link of their seat."""
