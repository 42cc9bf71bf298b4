"""The generator and the five-node example that the two-star tests use."""

import numpy as np

import nx_hyperbolic as nxh

generate_network = nxh.arrays.holonomy_two_star
RADIUS, THETA = np.array([0.5, 1.5, 2, 2.5, 3]), np.array([0, 1, 2.5, 4, 5.5])
