"""Draw graphs in the hyperbolic disk and ball."""

from ._draw import draw_hyperbolic

__all__ = ["draw_hyperbolic"]
