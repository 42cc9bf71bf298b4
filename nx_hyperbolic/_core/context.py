"""The random streams, thread pool and progress bar of one public call."""

import hashlib
import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any, Self

import networkx as nx
import numpy as np

from . import checks
from .extras import import_extra
from .types import Seed

# Work is counted as nodes times (edges per node + dimension). A call with less work than this
# takes a few milliseconds, and runs on the calling thread.
_MIN_THREADED_WORK = 50_000
_CHUNK_SIZE = 1 << 15
# `imap` queues this many tasks beyond two per thread, so that no worker is idle while the calling
# thread waits to be scheduled.
_EXTRA_PENDING_TASKS = 8
# `concurrent.futures.wait` is not interruptible by SIGINT on every platform, so the calling
# thread polls at this interval.
_POLL_INTERVAL_SECONDS = 0.02


class ExecutionContext:
    """Validates the arguments that all generators share, and executes the work of one call.

    The constructor does not advance the seed's random state; `start_execution` does. The threads
    exist only during one call, which keeps the generators safe to use before and after ``fork``.
    """

    def __init__(self, seed: Seed, workers: Any, progress: Any, part: Any = None) -> None:
        if isinstance(seed, np.integer):
            seed = int(seed)
        try:
            self._random_state = nx.utils.create_py_random_state(seed)
        except ValueError:
            requirement = "None, an integer, a random.Random, or a NumPy RandomState or Generator"
            raise checks.make_parameter_error("seed", seed, requirement) from None
        self.part = _check_part(part, seed)
        if workers is None:
            workers = os.process_cpu_count() or 1
        self.thread_count = checks.check_integer("workers", workers, 1)
        self._progress_bar_class = (
            import_extra("tqdm.auto", "progress").tqdm
            if checks.check_bool("progress", progress)
            else None
        )
        self.cancelled = np.zeros(1, np.bool_)
        self._pool: ThreadPoolExecutor | None = None
        self._key = ""

    @contextmanager
    def start_execution(self, work: float) -> Iterator[Self]:
        """Draw the key of the random streams, and start the thread pool if ``work`` needs one.

        Even a single worker gets its own thread, so that the calling thread can handle
        KeyboardInterrupt while a kernel runs. Any exception sets the ``cancelled`` flag, which
        long-running tasks poll.
        """
        self._key = f"{self._random_state.random()} {self._random_state.random()}"
        if work < _MIN_THREADED_WORK:
            self.thread_count = 1
            yield self
            return
        self._pool = ThreadPoolExecutor(self.thread_count, "nx_hyperbolic")
        try:
            yield self
        except BaseException:
            self.cancelled[0] = True
            raise
        finally:
            self._pool.shutdown(wait=not self.cancelled[0], cancel_futures=True)

    def spawn_context(self, *path: object) -> Self:
        """Return a context for a whole graph, with the same threads and its own random streams.

        It has no progress bar.
        """
        child = object.__new__(type(self))
        vars(child).update(
            vars(self), _key=self._extend_key(path), _progress_bar_class=None, part=None
        )
        return child

    def derive_seed(self, *path: object) -> int:
        """Return 63 random bits that depend only on the seed and ``path``."""
        key = self._extend_key(path).encode()
        return int.from_bytes(hashlib.blake2b(key, digest_size=8).digest()) >> 1

    def _extend_key(self, path: tuple[object, ...]) -> str:
        return " ".join([self._key, *map(str, path)])

    def make_rng(self, *path: object) -> np.random.Generator:
        """Return a NumPy generator that depends only on the seed and ``path``."""
        return np.random.Generator(np.random.SFC64(self.derive_seed(*path)))

    def submit[Result](self, function: Callable[..., Result], *arguments: Any) -> Future[Result]:
        """Schedule ``function(*arguments)``, or call it at once if there is no thread pool."""
        if self._pool:
            return self._pool.submit(function, *arguments)
        future: Future[Result] = Future()
        future.set_result(function(*arguments))
        return future

    def run_task[Result](self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Return ``function(*arguments)``, which a worker computes if there is a thread pool."""
        if self._pool:
            return self._pool.submit(function, *arguments).result()
        return function(*arguments)

    def imap[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[Result]:
        """Apply ``function`` to every item, and yield the results in order.

        The number of pending tasks is bounded, so few results are in memory at once. Each item
        is released when its task ends. Closing the iterator cancels the tasks that have not
        started.
        """
        if self._pool is None:
            yield from map(function, items)
            return
        # `Executor.map` keeps references to the latest items while it fetches the next one, and
        # an item can own a whole tree. So each item is passed in a list that its task empties.
        yield from self._pool.map(
            lambda box: function(box.pop()),
            map(lambda item: [item], items),  # noqa: C417 (a generator would keep `item` alive)
            buffersize=_EXTRA_PENDING_TASKS + 2 * self.thread_count,
        )

    def map[Item, Result](
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> list[Result]:
        """Apply ``function`` to every item, and return the results in order."""
        if self._pool is None:
            return list(map(function, items))
        pending_items = deque(enumerate(items))
        results: list[Any] = [None] * len(pending_items)

        # Each worker loops over the queue, because one task per item would wake the calling
        # thread once per item.
        def process_items() -> None:
            while not self.cancelled[0]:
                try:
                    index, item = pending_items.popleft()
                except IndexError:
                    return
                results[index] = function(item)

        try:
            for worker in [self._pool.submit(process_items) for _ in results[: self.thread_count]]:
                while wait([worker], _POLL_INTERVAL_SECONDS).not_done:
                    pass
                worker.result()
        finally:
            pending_items.clear()
        return results

    def map_chunks[Result](self, function: Callable[[slice], Result], n: int) -> list[Result]:
        """Apply ``function`` to cache-sized slices of ``range(n)`` that depend only on ``n``."""
        if self._pool is None and 0 < n <= _CHUNK_SIZE:
            return [function(slice(0, n))]
        return self.map(
            function,
            (slice(start, min(start + _CHUNK_SIZE, n)) for start in range(0, n, _CHUNK_SIZE)),
        )

    def track_progress(
        self, total: int | None, unit: str
    ) -> AbstractContextManager[Callable[[float], object]]:
        """Provide a thread-safe function that advances the progress bar, if there is one."""
        if self._progress_bar_class is None:
            return nullcontext(lambda amount: None)
        return self._show_progress_bar(self._progress_bar_class(total=total, unit=unit))

    @staticmethod
    @contextmanager
    def _show_progress_bar(bar: Any) -> Iterator[Callable[[float], object]]:
        completed, lock = 0.0, threading.Lock()

        def advance_bar(amount: float) -> None:
            nonlocal completed
            with lock:
                completed += amount
                bar.update(round(completed) - bar.n)

        with bar:
            yield advance_bar


def _check_part(part: Any, seed: Seed) -> tuple[int, int] | None:
    if part is None:
        return None
    if not isinstance(part, tuple | list) or len(part) != 2:
        raise checks.make_parameter_error("part", part, "a pair (k, K) with 0 <= k < K")
    part_count = checks.check_integer("K in part=(k, K)", part[1], 1)
    part_index = checks.check_integer("k in part=(k, K)", part[0], 0, part_count - 1)
    if not isinstance(seed, int):
        raise checks.make_parameter_error(
            "seed", seed, "an integer when part is given, so that all parts come from one graph"
        )
    return part_index, part_count
