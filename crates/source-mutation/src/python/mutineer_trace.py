"""Notes which lines of the mutated files each test runs."""

from __future__ import annotations

import _posixsubprocess
import contextlib
import os
import re
import sys
import threading
from collections.abc import Iterator
from pathlib import Path
from time import perf_counter, process_time
from types import FrameType
from typing import Any

STARTS_PROCESS = {
    "os.exec",
    "os.fork",
    "os.posix_spawn",
    "os.spawn",
    "os.system",
    "subprocess.Popen",
}
# Plugins and the standard library ask these about the machine before any test runs.
PROBES = {"file", "git", "hg", "ldconfig", "lscpu", "uname"}

# A test may replace a module's functions, such as its clocks, and even our names for them.
CLOCKS = [process_time, perf_counter]


class Tracer:
    def __init__(self, files: list[str], root: str) -> None:
        self.files = files
        self.root = root
        self.numbers: dict[str, int | None] = {}
        self.known_modules = set(sys.modules)
        self.runs: list[dict[str, Any]] = []
        self.start("")
        self.texts = {Path(path).read_bytes().replace(b"\r\n", b"\n") for path in files} - {b""}
        self.aliases: set[str] = set()
        sys.addaudithook(self.audit)
        # The one way to start a process that raises no event; multiprocessing uses it to spawn.
        fork_exec = _posixsubprocess.fork_exec

        def spawn(*arguments: Any) -> int:
            self.start_process(arguments[0][0])
            return fork_exec(*arguments)

        _posixsubprocess.fork_exec = spawn

    def start(self, name: str) -> None:
        self.name = name
        self.lines: set[tuple[int | None, int]] = set()
        self.is_opaque = False
        self.started = [clock() for clock in CLOCKS]
        threading.settrace(self.call)
        sys.settrace(self.call)

    def finish(self) -> None:
        is_opaque = self.is_opaque or sys.gettrace() != self.call
        sys.settrace(None)
        cpu, wall = (max(clock() - start, 0) for clock, start in zip(CLOCKS, self.started))
        lines = list(self.lines)
        run = {"name": self.name, "lines": lines, "is_opaque": is_opaque, "cpu": cpu, "wall": wall}
        self.runs.append(run)

    @contextlib.contextmanager
    def test(self, name: str) -> Iterator[None]:
        """The first run is all that comes before the tests."""
        if not self.runs:
            self.finish()
        self.start(name)
        yield
        self.finish()

    def start_process(self, program: object) -> None:
        name = os.fsdecode(program) if isinstance(program, (str, bytes)) else ""
        self.is_opaque |= bool(self.runs) or os.path.basename(name) not in PROBES

    def audit(self, event: str, arguments: tuple[Any, ...]) -> None:
        if event in STARTS_PROCESS:
            self.start_process(arguments[0] if arguments else "")
        elif event == "compile" and isinstance(arguments[0], bytes) and arguments[0] in self.texts:
            self.aliases.add(str(arguments[1]))
        elif event == "exec" and self.aliases:
            # A file that is read and run under another name shows no lines.
            name = getattr(arguments[0], "co_filename", "")
            self.is_opaque |= name in self.aliases and os.path.realpath(name) not in self.files

    def call(self, frame: FrameType, _event: str, _argument: object) -> Any:
        name = frame.f_code.co_filename
        if name not in self.numbers:
            path = os.path.realpath(name)
            self.numbers[name] = self.files.index(path) if path in self.files else None
        return None if self.numbers[name] is None else self.line

    def line(self, frame: FrameType, _event: str, _argument: object) -> Any:
        self.lines.add((self.numbers[frame.f_code.co_filename], frame.f_lineno or 0))
        return self.line

    def result(self) -> dict[str, Any]:
        standard: list[str] = []
        others: list[str] = []
        for name, module in list(sys.modules.items()):
            path = getattr(getattr(module, "__spec__", None), "origin", None) or self.root
            is_installed = "site-packages" in path or "dist-packages" in path
            if name not in self.known_modules and (is_installed or not path.startswith(self.root)):
                is_standard = name.split(".")[0] in getattr(sys, "stdlib_module_names", ())
                (standard if is_standard else others).append(name)
        # Compiled patterns can be shared, since nothing can tell when one was compiled.
        cached = [key for key in getattr(re, "_cache", ()) if key[0] is str and key[1].isascii()]
        return {
            "runs": self.runs,
            "standard_modules": standard,
            "other_modules": others,
            "patterns": [(pattern, int(flags)) for _, pattern, flags in cached],
        }
