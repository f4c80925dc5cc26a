"""Records the calls between the functions of one repository.

Python imports this at start-up, and each process writes its own JSON file. It needs Python 3.11.
"""

import ast
import atexit
import functools
import json
import os
import sys
import threading
from types import CodeType, FrameType

ROOT = os.environ["PROFILE_ROOT"] + os.sep
OUTPUT = os.environ["PROFILE_OUTPUT"]
GENERATOR = 0x20 | 0x200

Definition = ast.FunctionDef | ast.AsyncFunctionDef

# Each pair of caller and callee, with the class of the object if the callee makes one.
# Code in two files can be equal, so the key holds identities.
seen: dict[tuple[int, int, str], tuple[CodeType, CodeType, str]] = {}


def observe(frame: FrameType, event: str, _: object) -> None:
    if event != "call" or frame.f_back is None:
        return
    callee, caller = frame.f_code, frame.f_back.f_code
    if callee.co_filename.startswith(ROOT) and caller.co_filename.startswith(ROOT):
        made = ""
        if callee.co_name == "__init__" and callee.co_argcount:
            made = type(frame.f_locals.get(callee.co_varnames[0])).__name__
        seen[id(caller), id(callee), made] = (caller, callee, made)


@functools.cache
def parse(path: str) -> ast.Module:
    try:
        with open(path, "rb") as source:
            return ast.parse(source.read())
    except (OSError, SyntaxError, ValueError):
        return ast.Module([], [])


def first_line(node: Definition) -> int:
    return min([node.lineno] + [d.lineno for d in node.decorator_list])


@functools.cache
def definitions(path: str) -> list[tuple[Definition, ast.AST]]:
    """Returns a file's functions, outer before inner, each with the node that holds it."""
    return [
        (child, parent)
        for parent in ast.walk(parse(path))
        for child in ast.iter_child_nodes(parent)
        if isinstance(child, Definition)
    ]


@functools.cache
def holder(code: CodeType, path: str) -> Definition | ast.Module:
    """Returns the function that some code is or is in, or else its module."""
    around = [d for d, _ in definitions(path) if first_line(d) <= code.co_firstlineno <= (d.end_lineno or 0)]
    return around[-1] if around and code.co_name != "<module>" else parse(path)


@functools.cache
def called_names(node: ast.AST) -> set[str]:
    callees: list[ast.expr] = []
    for inner in ast.walk(node):
        if isinstance(inner, ast.Call):
            callees.append(inner.func)
        callees += getattr(inner, "decorator_list", [])
    return {getattr(c, "id", "") or getattr(c, "attr", "") for c in callees} - {""}


def describe(caller: CodeType, callee: CodeType, made: str) -> dict[str, object] | None:
    target, source = holder(callee, callee.co_filename), holder(caller, caller.co_filename)
    # A generator runs where it is iterated, which is not where it is called.
    if isinstance(target, ast.Module) or target.name != callee.co_name or callee.co_flags & GENERATOR:
        return None
    siblings = definitions(callee.co_filename)
    parent = next(p for d, p in siblings if d is target)
    span = [1, 1 << 30] if isinstance(source, ast.Module) else [first_line(source), source.end_lineno]
    return {
        "path": caller.co_filename.removeprefix(ROOT),
        "span": span,
        "callee": {"path": callee.co_filename.removeprefix(ROOT), "line": target.lineno},
        "name": target.name,
        "lines": [n for d, p in siblings if p is parent and d.name == target.name for n in (first_line(d), d.lineno)],
        "classes": [made] if made else [],
        "written": not called_names(source).isdisjoint({target.name, made}),
    }


def save() -> None:
    sys.setprofile(None)
    calls = [call for pair in list(seen.values()) if (call := describe(*pair))]
    with open(os.path.join(OUTPUT, f"{os.getpid()}.json"), "w", encoding="utf-8") as output:
        json.dump(calls, output)


atexit.register(save)
threading.setprofile(observe)
sys.setprofile(observe)
