"""The second pass: finds the parts that each name of a part refers to. It needs no settings."""
