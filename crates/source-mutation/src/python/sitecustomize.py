"""Runs as any Python of the tests starts, and keeps it from importing the user's own files."""

from __future__ import annotations

import importlib.machinery
import importlib.util
import os
import subprocess
import sys
from typing import Any

NAMES = ["MUTINEER_ROOT", "MUTINEER_COPY", "PYTHONDONTWRITEBYTECODE", "PYTHONPATH"]
OURS = {name: os.environ[name] for name in NAMES if name in os.environ}
TOOLS = os.path.dirname(__file__)


def in_copy(path: str) -> str:
    """An editable install puts the project's own folders on the path."""
    root, real = OURS["MUTINEER_ROOT"], os.path.realpath(path)
    is_inside = os.path.commonpath([root, real]) == root
    return OURS["MUTINEER_COPY"] + real[len(root) :] if path and is_inside else path


start_process = subprocess.Popen.__init__


def start_with_our_path(process: Any, *arguments: Any, **options: Any) -> None:
    """A test that gives a process its own environment must not lose the copy with the rest."""
    given = options.get("env")
    if given is not None and TOOLS not in str(given.get("PYTHONPATH")):
        paths = filter(None, [given.get("PYTHONPATH"), OURS["PYTHONPATH"]])
        options["env"] = {**given, **OURS, "PYTHONPATH": os.pathsep.join(map(str, paths))}
    start_process(process, *arguments, **options)


if len(OURS) == len(NAMES):
    sys.path[:] = [path if path.endswith("-packages") else in_copy(path) for path in sys.path]
    subprocess.Popen.__init__ = start_with_our_path  # type: ignore[method-assign,assignment]

hidden = importlib.machinery.PathFinder.find_spec(__name__, [p for p in sys.path if p != TOOLS])
if hidden and hidden.loader:
    hidden.loader.exec_module(importlib.util.module_from_spec(hidden))
