"""Fill the on-disk kernel cache: ``python -m tests.compile_kernels``.

tox runs this before pytest. Otherwise parallel workers that need a kernel at the same time would
each compile it. A kernel that these calls do not reach is compiled by the first test that does.
"""

import numpy as np

import nx_hyperbolic as nxh


def compile_kernels():
    nxh.dpso_graph(200, 3, 0.7, 0.3, seed=1, directions=np.linspace(0, 3, 200))
    nxh.random_hyperbolic_graph(200, 6, 2.5, 0, d=3, seed=1)
    G = nxh.npso3d_graph(200, 3, 0.3, 0.2, 7, seed=1)
    nxh.embed(G, seed=1)
    nxh.greedy_routing(G)
    nxh.connectance(G)
    nxh.log_loss(G)
    nxh.distance_matrix(G)
    nxh.distance_correlation(G, G)
    nxh.mean_average_precision(G)
    G = nxh.holonomy_two_star_graph(60, 6, 2.5, 0.5, 1, seed=1)
    nxh.holonomy.energy(G)
    nxh.holonomy.mean_field(G)
    nxh.holonomy.estimate_coupling(G, seed=1)


if __name__ == "__main__":
    compile_kernels()
