"""Builds events or a graph from a table, strictly by its description."""
