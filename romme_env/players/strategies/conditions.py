"""Conditions such as `turn < n and not opened`. They are parsed, and never run as code."""

import ast
import re
import warnings
from collections.abc import Callable
from functools import lru_cache, partial, reduce
from itertools import pairwise
from typing import Any

import numpy as np

from romme_env.core.arrays import Array
from romme_env.core.errors import InputError, quoted, whole_number

LONGEST = 1000  # characters
DEEPEST = 50
LARGEST_NUMBER = 10**9
CONSTANTS = {"true": 1, "false": 0}

_PARTS = "whole numbers, names, + - *, == != < <= > >=, and, or, not and brackets"
_STRAY_SIGN = re.compile(r"=[<>]|[^\w\s()<>=!+*-]|(?<![<>=!])=(?!=)|!(?!=)")
_MEANT = {"=": "==", "&": "and", "|": "or", "!": "not", "≤": "<=", "≥": ">=", "≠": "!="}
_MEANT |= {"=<": "<=", "=>": ">="}
_OPERATIONS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: partial(np.multiply, dtype=object),  # Python's own numbers never overflow
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Not: lambda value: value == 0,
    ast.And: np.logical_and,
    ast.Or: np.logical_or,
    ast.Eq: np.equal,
    ast.NotEq: np.not_equal,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_NODES = (ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.Compare, ast.Name, ast.Constant, ast.Load)


def names_in(condition: str) -> list[str]:
    """The facts and parameters that it names. A text that is no condition is refused."""
    names = (node.id for node in ast.walk(_parsed(condition)) if isinstance(node, ast.Name))
    return [name for name in dict.fromkeys(names) if name not in CONSTANTS]


def holds(condition: str, value_of: Callable[[str], Array | int]) -> Array:
    """Where it holds, given the values of its names. A single answer stands for all."""
    return _value(_parsed(condition), value_of) != 0


@lru_cache(maxsize=1024)
def _parsed(condition: str) -> ast.expr:
    if len(condition) > LONGEST:
        raise InputError(f"the condition has {len(condition):,} characters, of {LONGEST:,} allowed")
    text = " ".join(condition.split())
    if stray := _STRAY_SIGN.search(text):
        hint = f"did you mean {_MEANT[stray[0]]!r}?" if stray[0] in _MEANT else f"use {_PARTS}"
        raise InputError(f"{stray[0]!r} has no meaning in {quoted(text)}; {hint}")
    try:
        with warnings.catch_warnings(action="ignore"):  # Python warns of "5and"
            tree = ast.parse(text, mode="eval").body
    except SyntaxError as error:
        rest = text[max((error.offset or 0) - 1, 0) :] if error.offset else ""
        where = f"at {quoted(rest)}" if rest else "at its end"
        raise InputError(
            f"the condition {quoted(text)} cannot be read {where}; use {_PARTS}"
        ) from None
    except (RecursionError, MemoryError):
        raise _too_deep() from None
    _check(tree, 0)
    return tree


def _check(node: ast.AST, depth: int) -> None:
    if depth > DEEPEST:
        raise _too_deep()
    if not (isinstance(node, _NODES) or type(node) in _OPERATIONS):
        raise InputError(f"a condition may hold only {_PARTS}")
    if isinstance(node, ast.Constant) and not isinstance(node.value, bool):
        whole_number("a number", node.value, 0, LARGEST_NUMBER)
    for child in ast.iter_child_nodes(node):
        _check(child, depth + 1)


def _too_deep() -> InputError:
    return InputError(f"the condition is nested more than {DEEPEST} deep")


def _value(node: ast.expr, value_of: Callable[[str], Array | int]) -> Array:
    match node:
        case ast.Name(name):
            found: Any = CONSTANTS[name] if name in CONSTANTS else value_of(name)
        case ast.Constant(number):
            found = number
        case ast.UnaryOp(operation, operand):
            found = _OPERATIONS[type(operation)](_value(operand, value_of))
        case ast.BinOp(left, operation, right):
            found = _OPERATIONS[type(operation)](_value(left, value_of), _value(right, value_of))
        case ast.BoolOp(operation, parts):
            truths = (_value(part, value_of) != 0 for part in parts)
            found = reduce(_OPERATIONS[type(operation)], truths)
        case ast.Compare(first, operations, others):
            pairs = pairwise(_value(part, value_of) for part in (first, *others))
            links = zip(operations, pairs, strict=True)
            found = reduce(np.logical_and, (_OPERATIONS[type(one)](*pair) for one, pair in links))
    found = np.atleast_1d(found)
    return found.astype(np.int64) if found.dtype == bool else found  # so that flags add up
