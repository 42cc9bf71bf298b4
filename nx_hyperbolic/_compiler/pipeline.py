"""A numba pipeline that optimizes a kernel and its helpers once, as a single LLVM module.

numba's default optimizes each function three times, and again in every caller. For the sampler
that takes four times as long and gives no faster code.
"""

from typing import Any, ClassVar

import llvmlite.binding as llvm
from llvmlite import ir
from numba.core import callconv, codegen, compiler

# These passes implement features that kernels do not use: closures, ``with`` blocks, array
# expressions, literal arguments, numba's own inlining, and reference counting.
_SKIPPED_PASSES = {
    "LiteralPropagation",
    "dead_branch_prune",
    "find_literally",
    "inline_closure_likes",
    "inline_inlinables",
    "inline_overloads",
    "ir_legalization",
    "literal_unroll",
    "make_function_op_code_to_jit_function",
    "nopython_rewrites",
    "with_lifting",
}
_SUCCESS_CODES = callconv.RETCODE_OK, callconv.RETCODE_NONE


class _KernelLibrary(codegen.JITCodeLibrary):
    """The LLVM code of a kernel, into which the code of its helpers is linked."""

    def _optimize_functions(self, ll_module: Any) -> None:
        ll_module.data_layout = self._codegen._data_layout

    def add_ir_module(self, ir_module: Any) -> None:
        # Most loops run a few iterations, so unrolling them at run time only adds code.
        no_unrolling = ir_module.add_metadata(["llvm.loop.unroll.runtime.disable"])
        loop_options = ir.MDValue(ir_module, [], name=str(len(ir_module.metadata)))
        loop_options.operands = loop_options, no_unrolling  # LLVM requires the self-reference.
        for terminator in _list_terminators(ir_module, "br"):
            terminator.set_metadata("llvm.loop", loop_options)
        super().add_ir_module(ir_module)

    def _optimize_final_module(self) -> None:
        optimizer, pass_builder = self._codegen._module_pass_manager(opt=2)
        # Inlining comes first, or LLVM would optimize each helper again at every call depth.
        inliner = llvm.create_new_module_pass_manager()
        inliner.add_sroa_pass()
        inliner.add_instruction_combine_pass()
        inliner.add_simplify_cfg_pass()
        inliner.add_always_inliner_pass()
        inliner.run(self._final_module, pass_builder)
        optimizer.run(self._final_module, pass_builder)


class _HelperLibrary(_KernelLibrary):
    """The LLVM code of a helper. It is optimized and compiled only as part of a kernel."""

    #: Whether the helper can return an error status, which its callers must then propagate.
    can_raise = False

    def add_ir_module(self, ir_module: Any) -> None:
        self.can_raise |= any(
            terminator.return_value not in _SUCCESS_CODES
            for terminator in _list_terminators(ir_module, "ret")
        )
        super().add_ir_module(ir_module)

    def finalize(self) -> None:
        self._finalized = True


def _list_terminators(ir_module: Any, opcode: str) -> list[Any]:
    blocks = (block for function in ir_module.functions for block in function.blocks)
    return [block.terminator for block in blocks if block.terminator.opname == opcode]


class _MemoizedTyping:
    """A proxy for numba's typing context that remembers the signature of each call.

    numba types every operator by trying all of its templates, in every inference pass.
    """

    _signatures: ClassVar[dict[Any, Any]] = {}

    def __init__(self, typing_context: Any) -> None:
        self._typing_context = typing_context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._typing_context, name)

    def resolve_function_type(self, function: Any, arguments: Any, keywords: Any) -> Any:
        key = function, tuple(arguments), tuple(dict(keywords).items())
        if self._signatures.get(key) is None:
            resolve = self._typing_context.resolve_function_type
            self._signatures[key] = resolve(function, arguments, keywords)
        return self._signatures[key]


class KernelCompiler(compiler.Compiler):
    """numba's compiler, with fewer passes and with the libraries above."""

    def define_pipelines(self) -> Any:
        (pipeline,) = super().define_pipelines()
        pipeline.passes = [
            entry for entry in pipeline.passes if entry[0].name() not in _SKIPPED_PASSES
        ]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, func: Any) -> Any:
        state = self.state
        state.typingctx = _MemoizedTyping(state.typingctx)
        library_class = _HelperLibrary if state.flags.no_compile else _KernelLibrary
        state.library = library_class(state.targetctx.codegen(), func.__name__)
        state.library.enable_object_caching()
        return super().compile_extra(func)
