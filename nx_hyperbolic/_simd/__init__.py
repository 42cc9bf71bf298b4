"""SIMD vectors of floats for compiled code, with their math and random numbers."""
