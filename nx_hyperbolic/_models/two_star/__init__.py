"""The holonomy two-star model, and the Markov chain that samples it."""
