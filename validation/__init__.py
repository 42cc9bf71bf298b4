"""Reproduce two papers through the public interface: ``python -m validation``.

The dPSO paper is Kovács, Balogh and Palla, Scientific Reports 12, 968 (2022). The
holonomy paper has the subpackage ``holonomy``, which also uses `runner` and `pages`.
"""
