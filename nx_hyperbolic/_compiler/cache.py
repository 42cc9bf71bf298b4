"""The on-disk cache of compiled kernels, which can be stale, damaged or unwritable."""

import ast
import hashlib
import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any

from numba.core import caching, config, serialize

_PACKAGE_DIRECTORY = Path(__file__).parents[1]


def compute_cache_digest(path: Path) -> str:
    """A hash of everything that the machine code of a kernel in ``path`` depends on.

    numba invalidates its cache only when the kernel's own file changes. A kernel can also use
    the functions and constants of any module that this file imports, directly or indirectly.
    numba's cache key does not include ``NUMBA_BOUNDSCHECK`` either.
    """
    visited, pending = set(), {path}
    while pending:
        visited |= pending
        pending = {found for source in pending for found in _read_source(source)[1]} - visited
    hashes = sorted(_read_source(source)[0] for source in visited)
    return hashlib.sha256(f"{hashes} {bool(config.BOUNDSCHECK)}".encode()).hexdigest()[:12]


@cache
def _read_source(path: Path) -> tuple[str, list[Path]]:
    """The hash of a source file, and the files of this package that it imports."""
    source, root = path.read_bytes(), _PACKAGE_DIRECTORY.parent
    package = ".".join(path.parent.relative_to(root).parts) if path.is_relative_to(root) else "_"
    names = []
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.Import):
            names += [alias.name for alias in statement.names]
        elif isinstance(statement, ast.ImportFrom):
            module = resolve_name("." * statement.level + (statement.module or ""), package)
            names += [module, *(f"{module}.{alias.name}" for alias in statement.names)]
    stems = [name.replace(".", "/") for name in names if name.startswith(_PACKAGE_DIRECTORY.name)]
    candidates = (root / f"{stem}{suffix}" for stem in stems for suffix in (".py", "/__init__.py"))
    return hashlib.sha256(source).hexdigest(), [path for path in candidates if path.is_file()]


class _ChecksummedCacheFile:
    """Stores each entry with its key, and with zlib's checksum.

    Loading damaged machine code would crash the process. So would loading an older entry that
    the index points to because the write of its replacement failed.
    """

    def __init__(self, cache_file: Any) -> None:
        self._cache_file = cache_file
        self.flush = cache_file.flush

    def save(self, key: Any, code: Any) -> None:
        self._cache_file.save(key, zlib.compress(serialize.dumps((key, code)), level=1))

    def load(self, key: Any) -> Any:
        compressed = self._cache_file.load(key)
        if compressed is None:
            return None
        saved_key, code = pickle.loads(zlib.decompress(compressed))
        return code if saved_key == key else None


class KernelCache(caching.FunctionCache):
    """A cache in which every failure is a miss. Raises RuntimeError if it has no directory."""

    def __init__(self, function: Callable[..., Any]) -> None:
        # numba names the cache files after the function, so another digest selects other files.
        function.__qualname__ += f"_{compute_cache_digest(Path(function.__code__.co_filename))}"
        super().__init__(function)
        self._cache_file: Any = _ChecksummedCacheFile(self._cache_file)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # Unpickling damaged bytes can raise any exception.
            with suppress(OSError):
                self.flush()  # With an empty index, the next save overwrites the damaged entry.
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):  # The disk is full, or a damaged index cannot be replaced.
            super().save_overload(sig, data)
