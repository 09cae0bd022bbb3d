"""Clusters and transactions: the calls that change them, and those that look things up."""

from __future__ import annotations

import ctypes
import threading
from contextlib import AbstractContextManager, nullcontext
from ctypes import byref, c_bool, c_size_t, c_uint64, c_void_p
from typing import Any, Callable, Iterable, List, Literal, Mapping, TypeVar

from . import _library as library
from ._library import Error, Handle
from ._objects import Document, Objects, document, encoded, inputs
from ._questions import Questions
from .answers import PodInfo, PodRow, WorkloadRow

T = TypeVar("T")


class Batch:
    """The pods that a change left waiting."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle
        self.warnings = library.texts_of(c_void_p(library.function("batch_warnings")(handle)))

    def __len__(self) -> int:
        return library.function("batch_size", c_size_t)(self._handle)


class Placements(List[PodRow]):
    """A dict for each pod, so pandas.DataFrame(rows) works. A field that is empty, zero or false is left out."""

    def __init__(self, handle: Handle) -> None:
        super().__init__(library.call_for_json("placements_json", handle))
        rest = library.call_for_json("placements_workloads", handle)
        self.workloads: list[WorkloadRow] = [{"wanted": 0, "placed": 0} | row for row in rest.get("workloads", [])]
        self.warnings: list[str] = rest.get("warnings", [])
        self.all_placed: bool = library.function("placements_all_placed", c_bool)(handle)
        self.stopped: bool = library.function("placements_stopped", c_bool)(handle)


class Session(Questions):
    """What a Cluster and a Transaction both do. A parameter called `pod` is a UID, or "namespace/name"."""

    def __init__(self, handle: Handle, lock: AbstractContextManager[Any]) -> None:
        self._handle: Handle | None = handle
        self._lock = lock

    def close(self) -> None:
        """Frees it now, and rolls back a transaction that is still open."""
        self._handle = None

    def _call(self, how: Callable[..., T], name: str, *arguments: object) -> T:
        with self._lock:
            if (handle := self._handle) is None:
                raise Error("the cluster or transaction is closed", "conflict")
            return how(name, handle, *arguments)

    def _handle_from(self, kind: str, name: str, *arguments: object) -> Handle:
        return self._call(lambda *all: library.call_for(kind, *all), name, *arguments)

    def _load(self, **fields: object) -> Batch:
        text = encoded(fields)
        return Batch(self._handle_from("batch", "load", text, c_size_t(len(text))))

    def ask(self, question: Mapping[str, Any], *, timeout: float | None = None) -> Any:
        text = encoded(question)
        return library.interruptibly(
            lambda options: self._call(library.call_for_json, "ask", text, c_size_t(len(text)), options), timeout)

    def put(self, *objects: Objects) -> Batch:
        """Adds or replaces objects that exist, all or none, as --state does."""
        return self._load(state=list(inputs(objects)))

    def apply(self, *objects: Objects, namespace: str = "default") -> Batch:
        """As `kubectl apply`. Place the batch to roll it out."""
        return self._load(apply=list(inputs(objects)), namespace=namespace)

    def remove(self, kind: str, name: str, namespace: str = "") -> bool:
        return self._call(library.call_for_flag, "remove", kind, namespace, name)

    def remove_pod(self, pod: str) -> bool:
        return self._call(library.call_for_flag, "remove_pod", pod)

    def displace(self, node: str) -> Batch:
        """Takes the pods off a node and makes them wait."""
        return Batch(self._handle_from("batch", "displace", node))

    def place(self, pods: Batch | str | Iterable[str] | None = None, *,
              preemption: Literal["evict", "nominate", "report"] = "evict", retry: bool = True, messages: bool = True,
              timeout: float | None = None) -> Placements:
        """Places a batch, the pods that are named, or every waiting pod. They stay on their nodes."""
        def work(options: object) -> Handle:
            if pods is None or isinstance(pods, Batch):
                return self._handle_from("placements", "place", None if pods is None else pods._handle, options)
            names = [pods] if isinstance(pods, str) else list(pods)
            return self._handle_from("placements", "place_pods", library.text_array(names), c_size_t(len(names)),
                                     options)

        return Placements(library.interruptibly(work, timeout, no_retry=not retry, no_messages=not messages,
                                                preemption=("evict", "nominate", "report").index(preemption)))

    def assume(self, pod: str, node: str) -> None:
        """Gives a waiting pod room on a node, unchecked."""
        self._call(library.call, "assume", pod, node)

    def confirm(self, pod: str) -> bool:
        """Records that a pod that was placed here is bound."""
        return self._call(library.call_for_flag, "confirm", pod)

    def forget(self, pod: str) -> bool:
        """Makes a pod that was placed here wait again."""
        return self._call(library.call_for_flag, "forget", pod)

    def nominate(self, pod: str, node: str) -> None:
        """Holds room for a waiting pod. An empty node drops its nomination."""
        self._call(library.call, "nominate", pod, node)

    def feasible_nodes(self, pod: str) -> list[str]:
        return library.texts_of(self._handle_from("strings", "feasible_nodes", pod))

    def nodes(self) -> list[str]:
        return library.texts_of(self._handle_from("strings", "nodes"))

    def pods(self, node: str | None = None) -> list[PodInfo]:
        return self._call(library.call_for_json, "pods", node)

    def find_pod(self, pod: str) -> PodInfo | None:
        return self._call(library.call_for_json, "find_pod", pod)

    def self_check(self) -> list[str]:
        """Rebuilds totals, counters and caches from the objects, and names each difference."""
        return library.texts_of(self._handle_from("strings", "self_check"))


class Transaction(Session):
    """Changes that nobody else sees. A `with` block commits them, unless it raises or this is a trial."""

    def __init__(self, handle: Handle, commits: bool) -> None:
        super().__init__(handle, threading.Lock())
        self._commits = commits

    def __enter__(self) -> Transaction:
        return self

    def __exit__(self, problem: object, *_: object) -> None:
        if self._handle is not None:
            self.commit() if self._commits and problem is None else self.rollback()

    def savepoint(self) -> int:
        savepoint = c_uint64()
        self._call(library.call, "savepoint", byref(savepoint))
        return savepoint.value

    def rollback_to(self, savepoint: int) -> None:
        self._call(library.call, "rollback_to", c_uint64(savepoint))

    def commit(self) -> None:
        self._call(library.call, "commit")
        self.close()

    def rollback(self) -> None:
        self._call(library.call, "rollback")
        self.close()


class Cluster(Session):
    """Nodes, pods and the other objects that placement reads. Each option does what the flag of its name does."""

    def __init__(self, *state: Objects, config: Document = "", kubernetes_version: str = "",
                 feature_gates: str = "", adopt: Iterable[str] = (), admission_plugins: Iterable[str] = (),
                 kinds: Document = "", ignore_kinds: Iterable[str] = (), replace: bool = False,
                 hpa_max: bool = False, seed: int | None = None, threads: int = 0) -> None:
        def listed(names: Iterable[str]) -> list[str]:
            return [names] if isinstance(names, str) else list(names)

        adopted = listed(adopt)
        options = library.Options(
            size=ctypes.sizeof(library.Options), adopt=library.text_array(adopted), adopt_count=len(adopted),
            configuration=document(config), kinds=document(kinds) or None, threads=threads,
            seed=seed or 0, use_seed=seed is not None, kubernetes_version=kubernetes_version.encode(),
            feature_gates=feature_gates.encode(), applying=1 | 2 * replace | 4 * hpa_max,
            admission_plugins=",".join(listed(admission_plugins)).encode() or None,
            ignored_kinds=",".join(listed(ignore_kinds)).encode() or None)
        handle, warnings = Handle("session"), Handle("strings")
        library.call("cluster_new", byref(options), handle.output, warnings.output)
        super().__init__(handle, nullcontext())
        self.warnings = library.texts_of(warnings) + (self.put(*state).warnings if state else [])

    def __enter__(self) -> Cluster:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def transaction(self) -> Transaction:
        """One at a time. While it is open, other changes are refused, and questions go on."""
        return Transaction(self._handle_from("session", "begin"), commits=True)

    def trial(self) -> Transaction:
        """A transaction that cannot commit. Any number may be open."""
        return Transaction(self._handle_from("session", "trial"), commits=False)
