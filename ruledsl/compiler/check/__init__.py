"""The third pass: binds every name, types every value, and reports the mistakes. It writes no code."""
