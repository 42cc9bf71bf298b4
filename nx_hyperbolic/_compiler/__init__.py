"""How kernels are compiled and cached.

This package and `_simd` are the only ones that import numba or llvmlite. Both are slow to
import, so modules that the top-level package loads import kernel modules with ``lazy``.
"""
