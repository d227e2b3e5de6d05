"""Long checks, each of which prints its figures beside their targets. `make bench` runs them all."""
