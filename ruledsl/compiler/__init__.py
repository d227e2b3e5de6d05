"""From source texts to a `Program`: merging variants, then checking and lowering in one pass. No I/O."""
