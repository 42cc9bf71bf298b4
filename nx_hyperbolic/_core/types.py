"""Type aliases shared by every layer."""

import random
from collections.abc import Iterable
from typing import Any, Literal

import networkx as nx
import numpy as np
from numpy.typing import ArrayLike, NDArray

type Floats = NDArray[np.float64]
type Ints = NDArray[Any]
type Seed = (
    int | np.integer[Any] | random.Random | np.random.RandomState | np.random.Generator | None
)
#: In node order, or by label: a dict, a node view, a Series or a DataFrame.
type NodeValues = ArrayLike | Iterable[Any]
type BallModel = Literal["native", "poincare"]
type Cutoff = Literal["integral", "approximate", "local"]
type Holonomy = Literal["radial", "geodesic"]
type Labels = Literal["component", "nearest"]
type Graph = nx.Graph[Any]
