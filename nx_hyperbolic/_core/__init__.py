"""The base layer: argument validation, coordinates, random streams and threads."""
