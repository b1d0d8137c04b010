"""Makes pytest a fork server. plugin.rs is the other side.

A warm server forks after collection, and its child swaps a function's code. A cold one forks
before the mutated files are imported, so its child reads them as the plain edit left them.
"""

from __future__ import annotations

import contextlib
import gc
import importlib
import itertools
import json
import os
import re
import signal
import struct
import sys
import threading
from collections.abc import Generator
from pathlib import Path
from typing import Any, NoReturn, cast

import mutineer_direct
import mutineer_swap
import mutineer_trace
import pytest

with open(os.path.join(os.path.dirname(__file__), "plan.json"), encoding="utf-8") as plan_file:
    PLAN: dict[str, Any] = json.load(plan_file)
NUMBERS = {name: number for number, name in enumerate(PLAN["tests"])}
UNUSUAL = set(PLAN["unusual"])
CALLER = mutineer_direct.Caller()
IS_WARM = os.environ.pop("MUTINEER_SERVER") == "warm"

# Taken before pytest captures the streams, or a test replaces the functions.
SOCKET = os.dup(0)
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
ANSWER = os.open(os.path.join(PLAN["notes"], "answer"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
leave, write, dumps = os._exit, os.write, json.dumps

request: dict[str, Any] = {}
tracer: mutineer_trace.Tracer | None = None
is_scout = False
wanted_files: set[Path] = set()
wanted_names: set[str] = set()
arguments: dict[pytest.Item, dict[str, object] | None] = {}
batch: list[pytest.Item] = []
failed: list[str] = []
unusual: list[str] = []


def answer(message: object) -> None:
    write(ANSWER, dumps(message).encode() + b"\n")


def decline() -> NoReturn:
    answer("declined")
    leave(1)


def is_imported() -> bool:
    files = (object.__getattribute__(module, "__dict__").get("__file__") for module in modules())
    names = {os.path.basename(path) for path in PLAN["files"]}
    return any(
        os.path.realpath(path) in PLAN["files"]
        for path in files
        if isinstance(path, str) and os.path.basename(path) in names
    )


def modules() -> list[Any]:
    return [module for module in list(sys.modules.values()) if isinstance(module, type(sys))]


def serve() -> None:
    """Returns in each child, with its request read."""
    global tracer
    if threading.active_count() > 1:
        leave(1)  # A child would lack the other threads.
    for pattern, flags in PLAN["patterns"]:
        re.compile(pattern, flags)
    gc.collect()
    gc.freeze()
    status = 0
    while write(SOCKET, struct.pack("i", status)) and os.read(SOCKET, 1):
        child = os.fork()
        if child == 0:
            os.close(SOCKET)
            os.setpgid(0, 0)
            with open(os.path.join(PLAN["notes"], "request"), "rb") as file:
                request.update(json.load(file))
            if request["task"] == "trace":
                sys.dont_write_bytecode = not request["writes_bytecode"]
                tracer = mutineer_trace.Tracer(PLAN["files"], PLAN["root"])
            return
        status = os.waitpid(child, 0)[1]
        with contextlib.suppress(OSError):
            os.killpg(child, signal.SIGKILL)
    leave(0)


def preload(names: list[str]) -> None:
    for name in names:
        with contextlib.suppress(Exception):
            importlib.import_module(name)


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_load_initial_conftests(
    early_config: pytest.Config, args: list[str]
) -> Generator[None, None, None]:
    global is_scout
    options = early_config.known_args_namespace
    if hasattr(options, "cov_source"):
        options.cov_source = []
        args.append("--no-cov")
    if hasattr(options, "numprocesses"):
        args.append("-n0")
    args.extend(["--tb=no", "--maxfail=0"])
    if not IS_WARM:
        if is_imported():
            leave(1)
        preload(PLAN["standard_modules"])
        # A scout goes ahead, to see whether there is a later place to fork at.
        scout = os.fork()
        is_scout = scout == 0
        if not is_scout and os.waitpid(scout, 0)[1] != 0:
            serve()
    yield


@pytest.hookimpl(hookwrapper=True, tryfirst=True)
def pytest_collection(session: pytest.Session) -> Generator[None, None, None]:
    if not IS_WARM and not request:
        preload(PLAN["other_modules"])
        if is_scout:
            leave(is_imported() or threading.active_count() > 1)
        serve()
    for number in request["tests"] if request.get("scope") == "functions" else []:
        path, *names = PLAN["tests"][number].split("[")[0].split("::")
        wanted_files.add(session.config.rootpath / path)
        wanted_names.update(names)
    yield


@pytest.hookimpl(tryfirst=True)
def pytest_make_collect_report(collector: pytest.Collector) -> pytest.CollectReport | None:
    if request.get("scope") != "functions":
        return None
    is_wanted = any(collector.path in (path, *path.parents) for path in wanted_files)
    if type(collector).__name__ == "DoctestModule":
        is_wanted &= not all(name.lower().startswith("test") for name in wanted_names)
    if is_wanted or isinstance(collector, pytest.Session):
        return None
    return pytest.CollectReport(collector.nodeid, "passed", None, [])


@pytest.hookimpl(tryfirst=True)
def pytest_pycollect_makeitem(name: str) -> list[pytest.Item] | None:
    return [] if request.get("scope") == "functions" and name not in wanted_names else None


@pytest.hookimpl(tryfirst=True)
def pytest_runtestloop(session: pytest.Session) -> bool:
    if session.testsfailed or not session.items:
        leave(1)
    items = list(session.items)
    by_number = {NUMBERS.get(item.nodeid): item for item in items}
    if mutineer_direct.is_allowed(session.config):
        plain = (item for item in items if item.nodeid not in UNUSUAL)
        arguments.update((item, mutineer_direct.arguments(item)) for item in plain)
    if IS_WARM:
        preload(PLAN["standard_modules"])
        functions = mutineer_swap.Functions(PLAN["files"])
        serve()
        if request["swap"] and not functions.swap(**request["swap"]):
            decline()
    if tracer:
        items = items[::-1] if request["backwards"] else items
    elif request["scope"] == "functions":
        first = [by_number[number] for number in request["tests"] if number in by_number]
        items = list(dict.fromkeys(first + items))
    elif request["scope"] == "tests":
        items = [by_number.get(number) or decline() for number in request["tests"]]
    run(items)
    has_last_word = mutineer_direct.are_hooked(session.config, ["pytest_sessionfinish"])
    if tracer:
        more = {"unusual": unusual, "failed": failed, "has_last_word": has_last_word}
        answer({"trace": {**tracer.result(), **more}})
        leave(0)
    if failed or session.testsfailed or not has_last_word or request["scope"] != "suite":
        leave(bool(failed) or session.testsfailed > 0)
    return True


def run(items: list[pytest.Item]) -> None:
    def is_direct(item: pytest.Item) -> bool:
        return request.get("may_call", True) and arguments.get(item) is not None

    following = (item for item in [*items, None] if item is None or not is_direct(item))
    next(following)
    for are_direct, group in itertools.groupby(items, is_direct):
        if are_direct:
            batch[:] = group
            # The hooks around the protocol set the filters for warnings.
            batch[0].config.hook.pytest_runtest_protocol(item=batch[0], nextitem=None)
            batch.clear()
            continue
        for item in group:
            # Nobody reads why a test failed, and explaining it takes longer than the test.
            item.repr_failure = lambda *_, **__: "failed"  # type: ignore[method-assign]
            with traced(item):
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=next(following))


def traced(item: pytest.Item) -> contextlib.AbstractContextManager[None]:
    return tracer.test(item.nodeid) if tracer else contextlib.nullcontext()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_protocol(item: pytest.Item) -> bool | None:
    if not batch:
        return None
    with CALLER.watching(item.config):
        for test in batch:
            with traced(test):
                passes = CALLER.passes(cast("pytest.Function", test), arguments[test] or {})
            if tracer and not passes:
                unusual.append(test.nodeid)
            elif passes is None:
                answer("unusual")
                leave(1)
            elif not passes:
                fail(test.nodeid)
    return True


@pytest.hookimpl(trylast=True)
def pytest_runtest_logreport(report: pytest.TestReport) -> None:
    if report.failed and not hasattr(report, "wasxfail"):
        fail(report.nodeid)


def fail(name: str) -> None:
    failed.append(name)
    if not tracer:
        answer({"failed": NUMBERS.get(name)})
        if not request["all_killers"]:
            leave(1)
