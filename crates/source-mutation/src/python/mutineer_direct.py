"""Calls test functions that need nothing of pytest, at a fiftieth of the cost of its protocol."""

from __future__ import annotations

import contextlib
import inspect
import logging
import os
import sys
import threading
import unittest
import warnings
from collections.abc import Iterator

import pytest

HOOKS = [
    "pytest_pyfunc_call",
    "pytest_runtest_call",
    "pytest_runtest_makereport",
    "pytest_runtest_protocol",
    "pytest_runtest_setup",
    "pytest_runtest_teardown",
]
# Their hooks do nothing to a function that has no fixtures and no marks.
BYSTANDERS = {
    "_pytest",
    "anyio",
    "mutineer_pytest",
    "pytest_asyncio",
    "pytest_benchmark",
    "pytest_codspeed",
    "pytest_cov",
}


def are_hooked(config: pytest.Config, names: list[str]) -> bool:
    """Whether a conftest, or a plugin that we do not know, has any of these hooks."""
    hooks = (hook for name in names for hook in getattr(config.hook, name).get_hookimpls())
    return any(hook.function.__module__.split(".")[0] not in BYSTANDERS for hook in hooks)


def is_allowed(config: pytest.Config) -> bool:
    return not are_hooked(config, HOOKS) and not (
        config.pluginmanager.has_plugin("logging")
        and (config.getoption("log_level") or config.getini("log_level"))
    )


def arguments(item: pytest.Item) -> dict[str, object] | None:
    """What to call a test with, if that is all that pytest would do."""
    if type(item) is not pytest.Function:
        return None
    marks = list(item.iter_markers())
    named = [
        mark.args[0] for mark in marks if len(mark.args) == 2 and "indirect" not in mark.kwargs
    ]
    names = [
        part.strip() for own in named for part in (own.split(",") if type(own) is str else own)
    ]
    given = getattr(getattr(item, "callspec", None), "params", {})
    is_plain = (
        all(mark.name == "parametrize" for mark in marks)
        and set(item.fixturenames) == set(given) == set(names)
        and not inspect.iscoroutinefunction(item.obj)
    )
    return given if is_plain else None


class Caller(logging.Handler):
    """Notes whatever pytest would have a view on: a log record, a stray exception, a skip."""

    is_unusual = False

    def emit(self, _: object) -> None:
        self.is_unusual = True

    @contextlib.contextmanager
    def watching(self, config: pytest.Config) -> Iterator[None]:
        capture = config.pluginmanager.get_plugin("capturemanager")
        hooks = sys.unraisablehook, threading.excepthook
        sys.unraisablehook = threading.excepthook = self.emit
        os.environ["PYTEST_CURRENT_TEST"] = "test (call)"
        logging.root.addHandler(self)
        if capture:
            capture.resume_global_capture()
        yield
        if capture:
            capture.suspend_global_capture(in_=False)
            capture.read_global_capture()
        logging.root.removeHandler(self)
        sys.unraisablehook, threading.excepthook = hooks

    def passes(self, item: pytest.Function, given: dict[str, object]) -> bool | None:
        """`None` if only pytest can say."""
        self.is_unusual = False
        try:
            with warnings.catch_warnings(record=True):
                result = item.obj(**given)
        except unittest.SkipTest:
            return None
        except (pytest.skip.Exception, pytest.xfail.Exception, pytest.exit.Exception):
            return None
        except (Exception, pytest.fail.Exception):
            return False
        except BaseException:
            return None
        return None if self.is_unusual or result is not None else True
