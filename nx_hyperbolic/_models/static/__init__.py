"""The random hyperbolic graph, whose edges are independent."""
