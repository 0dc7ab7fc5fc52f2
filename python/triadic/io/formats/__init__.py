"""Parsers: each turns one kind of file into a table, events or a graph."""
