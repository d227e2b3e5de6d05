"""Where a simulation stands: `interpreter.Status` as plain numbers for the native loop, and one more."""

from ruledsl.machine.interpreter import Status

DECIDE = int(Status.DECIDE)
CHANCE = int(Status.CHANCE)
TURN = int(Status.TURN)
OVER = int(Status.OVER)
FAILED = int(Status.FAILED)
ABANDONED = int(max(Status)) + 1
"""The search gave the simulation up, through no fault of the rules."""
