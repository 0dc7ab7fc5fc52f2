"""Decides what a table means, from the options, its header and what its values leave no doubt about."""
