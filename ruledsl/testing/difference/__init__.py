"""How a variant differs from its base.

A package called `diff` would hide the public function `ruledsl.testing.diff` once it was imported.
"""
