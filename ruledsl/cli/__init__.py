"""The command line: a thin shell, with one module for each command."""

from ruledsl.cli.app import main

__all__ = ["main"]
