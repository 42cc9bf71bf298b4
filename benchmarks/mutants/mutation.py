"""Mutate the syntax tree of an installed function, and run the result under a step limit."""

import ast
import copy
import inspect
import math
import sys
from collections.abc import Iterator
from typing import NamedTuple

import networkx as nx

_OPERATOR_PAIRS = [
    (ast.Lt, ast.LtE),
    (ast.Gt, ast.GtE),
    (ast.Eq, ast.NotEq),
    (ast.In, ast.NotIn),
    (ast.Is, ast.IsNot),
    (ast.Add, ast.Sub),
    (ast.Mult, ast.Div),
    (ast.And, ast.Or),
]
_SWAPPED_OPERATORS = dict(_OPERATOR_PAIRS) | {new: old for old, new in _OPERATOR_PAIRS}
_SWAPPED_NAMES = {"min": "max", "max": "min", "any": "all", "all": "any"}
_FILENAME = "<mutant>"


class StepLimitError(BaseException):
    """Not an Exception, so that the mutated code does not catch it."""


class Mutation(NamedTuple):
    function_name: str
    node_index: int  # in the order of ast.walk
    replacement: ast.AST
    lines: range


class Program:
    """A function, with the functions of its module that it calls and at most one mutation."""

    def __init__(self, function, definitions, mutation=None):
        self._function_name = function.__name__
        self._namespace = vars(inspect.getmodule(function)) | {"_count_step": self._count_step}
        module = ast.Module([], [])
        for name, definition in definitions.items():
            module.body.append(definition := copy.deepcopy(definition))
            if mutation and mutation.function_name == name:
                node = list(ast.walk(definition))[mutation.node_index]
                replacement = copy.deepcopy(mutation.replacement)
                node.__class__, node.__dict__ = type(replacement), vars(replacement)
        for node in list(ast.walk(module)):
            if isinstance(node, ast.For | ast.While):
                call = ast.Expr(ast.Call(ast.Name("_count_step", ast.Load()), [], []))
                node.body.insert(0, call)
        exec(compile(ast.fix_missing_locations(module), _FILENAME, "exec"), self._namespace)

    def _count_step(self):
        self.step_count += 1
        if self.step_count > self._step_limit:
            raise StepLimitError

    def compute_output(self, arguments, keywords, step_limit=math.inf):
        """Return the function's result, or the class of the exception that it raises."""
        self.step_count, self._step_limit = 0, step_limit
        try:
            result = self._namespace[self._function_name](*arguments, **keywords)
            if isinstance(result, nx.Graph):
                return result.graph, list(result.nodes(data=True)), list(result.edges(data=True))
            return list(result) if isinstance(result, Iterator) else result
        except (Exception, StepLimitError) as error:
            return type(error)

    def trace_output(self, arguments, keywords):
        """Return the output, the number of loop iterations and the set of executed lines."""
        monitoring, tool, lines = sys.monitoring, sys.monitoring.COVERAGE_ID, set()

        def record_line(code, line):
            if code.co_filename == _FILENAME:
                lines.add(line)
            return monitoring.DISABLE

        monitoring.use_tool_id(tool, "mutants")
        monitoring.register_callback(tool, monitoring.events.LINE, record_line)
        monitoring.set_events(tool, monitoring.events.LINE)
        monitoring.restart_events()
        try:
            return self.compute_output(arguments, keywords), self.step_count, lines
        finally:
            monitoring.free_tool_id(tool)


def parse_definitions(function):
    """Return the undecorated syntax trees of ``function`` and of its callees in its module."""
    statements = ast.parse(inspect.getsource(inspect.getmodule(function))).body
    available = {node.name: node for node in statements if isinstance(node, ast.FunctionDef)}
    definitions, pending = {}, [function.__name__]
    while pending:
        if (name := pending.pop()) in available:
            definition = definitions[name] = available.pop(name)
            definition.decorator_list = []
            pending += [node.id for node in ast.walk(definition) if isinstance(node, ast.Name)]
    return definitions


def list_mutations(definitions):
    return [
        Mutation(name, index, replacement, range(node.lineno, node.end_lineno + 1))
        for name, definition in definitions.items()
        for index, node in enumerate(ast.walk(definition))
        if (replacement := _mutate_node(node)) is not None
    ]


def _mutate_node(node):
    match node:
        case ast.Compare(ops=[operator]) if type(operator) in _SWAPPED_OPERATORS:
            return copy.replace(node, ops=[_SWAPPED_OPERATORS[type(operator)]()])
        case ast.BinOp() | ast.AugAssign() | ast.BoolOp() if type(node.op) in _SWAPPED_OPERATORS:
            return copy.replace(node, op=_SWAPPED_OPERATORS[type(node.op)]())
        case ast.If():
            return copy.replace(node, test=ast.Constant(False))
        case ast.Name() if node.id in _SWAPPED_NAMES:
            return copy.replace(node, id=_SWAPPED_NAMES[node.id])
        case ast.Constant() if type(node.value) is int:
            return copy.replace(node, value=node.value + 1)
        case ast.Break():
            return ast.Continue()
        case ast.Continue():
            return ast.Break()
    return None
