"""Read and validate a user's network, given as a networkx graph or a `HyperbolicNetwork`."""
