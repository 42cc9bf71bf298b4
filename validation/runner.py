"""Run measurements over a grid on all cores, and cache each so that a run can resume."""

import itertools
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path
from typing import Any

import joblib
import pandas as pd
from tqdm import tqdm

import nx_hyperbolic as nxh

type Setting = dict[str, Any]


def make_grid(**axes: Iterable[Any]) -> list[Setting]:
    """Every combination of the values."""
    return [dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values())]


class ExperimentRunner:
    """Runs at the paper's sizes or, if ``quick``, at the smallest that exercise every step."""

    def __init__(self, cache_directory: Path, quick: bool) -> None:
        self.quick = quick
        self.n = 150 if quick else 10_000
        # The cache is keyed by the source code, so that a change invalidates earlier results.
        validation_directory, package_directory = Path(__file__).parent, Path(nxh.__file__).parent
        sources = [
            *package_directory.rglob("*.py"),
            *validation_directory.rglob("measurements.py"),
            *validation_directory.rglob("control.py"),
        ]
        cache_key = (
            [path.read_bytes() for path in sorted(sources)],
            version("igraph"),
            version("numpy"),
        )
        self._memory = joblib.Memory(cache_directory / joblib.hash(cache_key), verbose=0)

    def get_seeds(self, count: int) -> range:
        """The seeds of ``count`` graphs. A quick run uses one, or two for a large sample."""
        return range(min(count, 1 if count <= 10 else 2) if self.quick else count)

    def run_measurements(
        self, title: str, function: Callable[..., dict[str, Any]], settings: list[Setting]
    ) -> pd.DataFrame:
        """One row for each setting, with what ``function(**setting)`` returns."""
        task = joblib.delayed(self._memory.cache(function))
        results = joblib.Parallel(1 if self.quick else -1, return_as="generator")(
            task(**setting) for setting in settings
        )
        progress_bar = tqdm(results, title, len(settings), unit="graph", smoothing=0.02)
        return pd.DataFrame(
            setting | result for result, setting in zip(progress_bar, settings, strict=True)
        )
