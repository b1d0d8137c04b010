"""Gives a function that is already defined the code of its mutant."""

from __future__ import annotations
import __future__

import gc
import os
from collections.abc import Iterator
from types import AsyncGeneratorType, CodeType, CoroutineType, FunctionType, GeneratorType

FUTURES = __future__.annotations.compiler_flag


def nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested(constant)


def shape(code: CodeType) -> tuple[object, ...]:
    return code.co_name, code.co_firstlineno, code.co_freevars, code.co_flags


class Functions:
    """All that holds code from the mutated files."""

    def __init__(self, files: list[str]) -> None:
        self.functions: dict[str, list[FunctionType]] = {path: [] for path in files}
        self.suspended: dict[str, list[CodeType]] = {path: [] for path in files}
        paths: dict[str, str] = {}
        for thing in gc.get_objects():
            kind = type(thing)
            if kind is FunctionType:
                code = thing.__code__
            elif kind in (GeneratorType, CoroutineType, AsyncGeneratorType):
                code = next(getattr(thing, name) for name in dir(kind) if name.endswith("_code"))
            else:
                continue
            name = code.co_filename
            path = paths.get(name) or paths.setdefault(name, os.path.realpath(name))
            if path in self.functions and kind is FunctionType:
                self.functions[path].append(thing)
            elif path in self.functions:
                self.suspended[path].append(code)

    def swap(self, path: str, first_line: int, last_line: int, text: str) -> bool:
        """`text` defines the mutated function on its own lines. False if a swap would not do."""

        def is_inside(code: CodeType) -> bool:
            return first_line <= code.co_firstlineno <= last_line

        if any(map(is_inside, self.suspended[path])):
            return False
        functions = [function for function in self.functions[path] if is_inside(function.__code__)]
        if not functions:
            return True
        old = functions[0].__code__
        try:
            module = compile(text, old.co_filename, "exec", old.co_flags & FUTURES, True)
        except (SyntaxError, Warning):
            return False
        codes = list(nested(module))
        for function in functions:
            matches = [code for code in codes if shape(code) == shape(function.__code__)]
            if len(matches) != 1:
                return False
            function.__code__ = matches[0]
        return True
