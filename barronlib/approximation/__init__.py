"""Narrow networks close to a given function."""
