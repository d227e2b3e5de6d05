"""The search for play that breaks the rules."""
