"""Barron functions whose representation by neurons is known."""
