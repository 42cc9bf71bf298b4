"""Conversion between arrays and networkx graphs, and algorithms on arrays of edges."""
