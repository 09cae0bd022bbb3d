"""libstowage.so, through ctypes, which releases the interpreter's lock for each call."""

from __future__ import annotations

import ctypes
import functools
import json
import os
import threading
import weakref
from ctypes import byref, c_bool, c_char, c_char_p, c_double, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any, Callable

BUNDLE = Path(__file__).resolve().parent / "_bundle"
CODES = {1: "invalidInput", 2: "notFound", 3: "rejected", 4: "conflict", 5: "unanswerable"}


class Error(Exception):
    """A call that was refused, and has changed nothing. A pod that fits nowhere is a result, not an error."""

    def __init__(self, message: str, code: str = "internal") -> None:
        super().__init__(message)
        self.code = code  # invalidInput, notFound, rejected, conflict, unanswerable or internal


class Options(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("configuration", c_char_p), ("adopt", ctypes.POINTER(c_char_p)),
                ("adopt_count", c_size_t), ("seed", c_uint64), ("threads", c_int), ("use_seed", c_bool),
                ("no_cache", c_bool), ("unused", c_char * 2), ("kubernetes_version", c_char_p),
                ("feature_gates", c_char_p), ("applying", c_uint64), ("admission_plugins", c_char_p),
                ("kinds", c_char_p), ("ignored_kinds", c_char_p)]


class PlaceOptions(ctypes.Structure):
    _fields_ = [("size", c_size_t), ("stop", c_void_p), ("timeout_seconds", c_double), ("progress", c_void_p),
                ("progress_context", c_void_p), ("preemption", c_int), ("no_retry", c_bool), ("no_messages", c_bool),
                ("unused", c_char * 2)]


@functools.lru_cache(maxsize=None)
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(os.environ.get("STOWAGE_LIBRARY") or str(BUNDLE / "lib" / "libstowage.so"))


@functools.lru_cache(maxsize=None)
def function(name: str, returns: Any = c_void_p) -> Callable[..., Any]:
    found = _library()[f"stowage_{name}"]
    found.restype = returns
    return found


def version() -> str:
    return function("version", c_char_p)().decode()


def as_argument(value: object) -> object:
    if isinstance(value, int):  # ctypes would pass it where a pointer belongs.
        raise TypeError(f"a name must be a str, not {value!r}")
    return value.encode() if isinstance(value, str) else value


def call(name: str, *arguments: object) -> None:
    """Calls a function that can fail. Text goes as UTF-8."""
    error = c_void_p(function(name)(*map(as_argument, arguments)))
    if error:
        code = function("error_code", c_int)(error)
        text = function("error_text", c_char_p)(error).decode(errors="replace")
        function("error_free", None)(error)
        raise Error(text, CODES.get(code, "internal"))


class Handle:
    """Something of the library's, which is freed when nothing here holds it any more, not even a running call."""

    def __init__(self, kind: str) -> None:
        self._as_parameter_ = c_void_p()
        self.output = byref(self._as_parameter_)
        weakref.finalize(self, function(f"{kind}_free", None), self._as_parameter_).atexit = False


def call_for(kind: str, name: str, *arguments: object) -> Handle:
    handle = Handle(kind)
    call(name, *arguments, handle.output)
    return handle


def call_for_json(name: str, *arguments: object) -> Any:
    text = call_for("json", name, *arguments)
    return json.loads(ctypes.string_at(text._as_parameter_))


def call_for_flag(name: str, *arguments: object) -> bool:
    found = c_bool()
    call(name, *arguments, byref(found))
    return found.value


def texts_of(strings: object) -> list[str]:
    size, at = function("strings_size", c_size_t)(strings), function("strings_at", c_char_p)
    return [at(strings, c_size_t(index)).decode(errors="replace") for index in range(size)]


def text_array(texts: list[str]) -> Any:
    return (c_char_p * len(texts))(*(text.encode() for text in texts))


def interruptibly(work: Callable[[Any], Any], timeout: float | None = None, **fields: object) -> Any:
    """Gives `work` its PlaceOptions. Python sees Ctrl-C only between calls, so the main thread hands it to another."""
    stop = call_for("stop", "stop_new")
    options = byref(PlaceOptions(ctypes.sizeof(PlaceOptions), stop._as_parameter_, timeout or 0, **fields))
    if threading.current_thread() is not threading.main_thread():
        return work(options)
    outcome: list[Any] = []
    done = threading.Event()

    def run() -> None:
        try:
            outcome.append(work(options))
        except BaseException as problem:
            outcome.append(problem)
        done.set()

    threading.Thread(target=run).start()
    try:
        done.wait()
    finally:
        function("stop_request", None)(stop)
        done.wait()
    if isinstance(outcome[0], BaseException):
        raise outcome[0]
    return outcome[0]
