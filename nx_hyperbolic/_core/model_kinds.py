"""The kind of each generator's model, by the name in ``HyperbolicNetwork.model``."""

from enum import Enum, auto


class ModelKind(Enum):
    """How a model creates its edges."""

    #: Nodes are numbered in order of birth, and each connects to older ones.
    GROWING = auto()
    #: All nodes are placed at once, so their order has no meaning and edges have no direction.
    STATIC = auto()


MODEL_KINDS = {
    "dpso": ModelKind.GROWING,
    "epso": ModelKind.GROWING,
    "fpso": ModelKind.GROWING,
    "npso": ModelKind.GROWING,
    "npso3d": ModelKind.GROWING,
    "pso": ModelKind.GROWING,
    "holonomy_two_star": ModelKind.STATIC,
    "random_hyperbolic": ModelKind.STATIC,
}
