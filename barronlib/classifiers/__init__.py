"""Classifiers whose boundary is a Barron function."""
