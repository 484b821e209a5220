"""Exercises, and the notebooks that a teacher hands out."""
