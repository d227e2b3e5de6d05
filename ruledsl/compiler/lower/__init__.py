"""The last pass: from the checked tree and its layout to instructions."""
