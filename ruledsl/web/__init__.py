"""The sandbox: a local server and its page."""
