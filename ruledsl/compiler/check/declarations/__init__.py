"""Declares the components and the state, in an order that lets each use those before it."""
