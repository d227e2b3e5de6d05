"""Mutation testing of rule files."""
