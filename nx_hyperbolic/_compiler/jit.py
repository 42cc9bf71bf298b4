"""The three decorators that mark compiled code.

A *kernel* is a compiled function that Python calls. A *helper* is one that compiled code calls.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, cast

from numba.core import cgutils, compiler, config
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher, cpu_target
from numba.core.target_extension import CPU, jit_registry

from .cache import KernelCache
from .intrinsics import register_intrinsic
from .pipeline import KernelCompiler

# Callers allocate every array, so kernels run without numba's runtime. Its reference counting
# would cost more than the short loops do.
_OPTIONS = {"nopython": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def jit_kernel[F: Callable[..., Any]](function: F) -> F:
    """Compile ``function`` on its first call, and cache it on disk. It releases the GIL."""
    options = {"nogil": True, **_OPTIONS}
    kernel = _KernelDispatcher(function, targetoptions=options, pipeline_class=KernelCompiler)
    with suppress(RuntimeError, OSError):  # No directory is writable, or there is no source file.
        kernel._cache = KernelCache(function)
    return cast(F, kernel)


def jit_helper[F: Callable[..., Any]](function: F) -> F:
    """Let compiled code call ``function``, with all arguments by position."""
    return _register_helper(function, force_inline=False)


def jit_inline[F: Callable[..., Any]](function: F) -> F:
    """Like `jit_helper`, for a small or hot function that is always inlined."""
    return _register_helper(function, force_inline=True)


class _KernelDispatcher(CPUDispatcher):
    """Compiles even under ``NUMBA_DISABLE_JIT``, because SIMD operations have no Python form."""

    def compile(self, sig: Any) -> Any:
        if not config.DISABLE_JIT:
            return super().compile(sig)
        # numba compiles parts of its own library with the decorator in this registry. Only the
        # holder of the lock reads the registry, so other code never sees the replacement.
        with global_compiler_lock:
            original = jit_registry[CPU]
            jit_registry.update({CPU: _jit_unconditionally})
            try:
                return super().compile(sig)
            finally:
                jit_registry.update({CPU: original})


def _jit_unconditionally(**options: Any) -> Callable[[Callable[..., Any]], Any]:
    """Like ``numba.jit``, but ignores ``NUMBA_DISABLE_JIT``."""
    return lambda function: CPUDispatcher(function, targetoptions=dict(options))


def _register_helper[F: Callable[..., Any]](function: F, force_inline: bool) -> F:
    @cache
    def lower_helper(*argument_types: Any) -> Any:
        flags = compiler.Flags()
        cpu_target.options.parse_as_flags(flags, _OPTIONS)
        flags.no_compile = flags.no_cpython_wrapper = True
        flags.forceinline = force_inline
        contexts = cpu_target.typing_context, cpu_target.target_context
        pipeline = KernelCompiler(*contexts, None, argument_types, None, flags, {})
        return pipeline.compile_extra(function)

    def infer_type(*argument_types: Any) -> Any:
        return lower_helper(*argument_types).signature.return_type

    def emit_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        helper = lower_helper(*signature.args)
        # A helper's library links nothing itself, so its own callees are passed on too.
        library = helper.library
        context.add_linking_libs(dict.fromkeys([library, *library._linking_libraries]))
        callee = context.declare_function(builder.module, helper.fndesc)
        status, result = context.call_conv.call_function(
            builder, callee, signature.return_type, signature.args, arguments
        )
        if library.can_raise:
            with cgutils.if_unlikely(builder, status.is_error):
                context.call_conv.return_status_propagate(builder, status)
        return result

    return register_intrinsic(function, infer_type, emit_call)
