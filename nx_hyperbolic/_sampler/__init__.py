"""The exact edge sampler that all models share.

The entry points are in `edges`, and in `sorted_nodes` for nodes that are not yet sorted by radius.
`state` defines the problem and the terms, and `weighted_sampling` holds the main loop.
docs/architecture.md explains why the result is exact.
"""
