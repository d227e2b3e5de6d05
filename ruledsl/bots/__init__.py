"""Bots that follow strategies or search, and hints for people."""
