"""The questions of the command line. None changes the cluster."""

from __future__ import annotations

import abc
from typing import Any, Iterable, Literal, Mapping

from . import answers
from ._objects import Objects, inputs

Names = Iterable[str]  # One name will do too.


class Questions(abc.ABC):
    """`apply` stands for -f. Any other argument does what the flag of its name does.

    So do those in `more`, such as namespace, with_pending, preempt, replace and fail_on. `timeout` is in seconds.
    """

    @abc.abstractmethod
    def ask(self, question: Mapping[str, Any], *, timeout: float | None = None) -> Any:
        """Takes a question with the fields of schema.json, and gives the JSON of `-o json`."""

    def _ask(self, question: str, apply: Objects, *, timeout: float | None = None, **arguments: Any) -> Any:
        fields = {"question": question, "apply": list(inputs(apply))}
        for name, value in arguments.items():
            first, *rest = name.split("_")
            if value is not None:
                fields[first + "".join(word.title() for word in rest)] = (
                    list(inputs(value)) if name in ("state", "catalogue", "add_nodes_like") else value)
        return self.ask(fields, timeout=timeout)

    def try_place(self, *apply: Objects, fixes: bool = False, **more: Any) -> answers.Place:
        """Where the waiting and applied pods would go, and why the others get no node."""
        return self._ask("place", apply, fixes=fixes, **more)

    def explain(self, pod: str, *apply: Objects, node: str | None = None, **more: Any) -> answers.Explain:
        """One pod's last attempt: what each rule removed, what the nearest nodes lack, and the scores."""
        return self._ask("explain", apply, pod=pod, node=node, **more)

    def usage(self, **more: Any) -> answers.Usage:
        """How full each node is."""
        return self._ask("usage", (), **more)

    def capacity(self, *apply: Objects, max_limit: int | None = None, group_by: str | None = None,
                 exclude_nodes: Names = (), **more: Any) -> answers.Capacity:
        """How many copies of these objects fit."""
        return self._ask("capacity", apply, max_limit=max_limit, group_by=group_by, exclude_nodes=exclude_nodes, **more)

    def what_if(self, *apply: Objects, drain: Names = (), drain_selector: Names = (), delete: Names = (),
                delete_selector: Names = (), fail: Names = (), fail_selector: Names = (), add_nodes_like: Objects = (),
                count: int | Literal["auto"] | None = None, fixes: bool = False, **more: Any) -> answers.WhatIf:
        """Whether the pods still fit once nodes are drained, deleted, failed or added."""
        return self._ask("what-if", apply, drain=drain, drain_selector=drain_selector, delete=delete,
                         delete_selector=delete_selector, fail=fail, fail_selector=fail_selector,
                         add_nodes_like=add_nodes_like, count=count, fixes=fixes, **more)

    def fail_each(self, label: str, *apply: Objects, fail_as: Literal["delete", "outage"] | None = None,
                  add_nodes_like: Objects = (), count: int | Literal["auto"] | None = None,
                  **more: Any) -> answers.FailEach:
        """One what-if for the loss of each value of a node label."""
        return self._ask("what-if", apply, fail_each=label, fail_as=fail_as, add_nodes_like=add_nodes_like, count=count,
                         **more)

    def plan_consolidate(self, *apply: Objects, catalogue: Objects = (), max_evictions: int | None = None,
                         free: str | None = None, no_steering: bool = False, effort: int = 1,
                         **more: Any) -> answers.Consolidation:
        """The evictions that free the most cost."""
        return self._ask("plan consolidate", apply, catalogue=catalogue, max_evictions=max_evictions, free=free,
                         no_steering=no_steering, effort=effort, **more)

    def plan_provision(self, *apply: Objects, catalogue: Objects, effort: int = 1, **more: Any) -> answers.Provision:
        """The cheapest new nodes for these objects or, if there are none, for the waiting pods."""
        return self._ask("plan provision", apply, catalogue=catalogue, effort=effort, **more)

    def plan_drain(self, *apply: Objects, selector: Names = (), node: Names = (), surge: int = 0, force: bool = False,
                   effort: int = 1, **more: Any) -> answers.DrainPlan:
        """The fewest waves in which these nodes can be drained."""
        return self._ask("plan drain", apply, selector=selector, node=node, surge=surge, force=force, effort=effort,
                         **more)
