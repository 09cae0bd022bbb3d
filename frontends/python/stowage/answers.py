"""The types of answers and rows, which are plain dicts. schema.json says which fields are always there."""

from __future__ import annotations

from typing import Literal, TypedDict

Status = Literal["placed", "held", "unschedulable", "gated", "rejected", "skipped", "unknown", "untried"]


class Timing(TypedDict, total=False):
    """Wall time."""

    loadSeconds: float
    placeSeconds: float


class Answer(TypedDict, total=False):
    """What every answer has."""

    exitCode: int
    kubernetesVersion: str
    warnings: list[str]
    timing: Timing


class Reservation(TypedDict, total=False):
    """A claim that the pod took a volume for. Without a volume, one is to be provisioned."""

    claim: str
    volume: str


class Device(TypedDict, total=False):
    """A device that a resource claim of the pod gets."""

    claim: str
    request: str
    driver: str
    pool: str
    device: str


class PodRow(TypedDict, total=False):
    """What became of a pod that waited for a node."""

    pod: str
    uid: str
    status: Status
    node: str
    message: str
    isError: bool
    evaluatedNodes: int
    feasibleNodes: int
    victims: list[str]
    nominatedNode: str
    evictedBy: str
    reservations: list[Reservation]
    gang: str
    workload: str
    devices: list[Device]
    displacedFrom: str


class Fix(TypedDict, total=False):
    """A change that was tried, and with which the pods in question all get a node."""

    kind: Literal["request", "toleration", "rule", "maxUnavailable", "nodes", "several"]
    message: str
    nodesLike: dict[str, int]


class WorkloadRow(TypedDict, total=False):
    """What became of a workload."""

    workload: str
    status: Literal["unchanged", "complete", "stuck", "unknown"]
    wanted: int
    placed: int
    message: str
    fixes: list[Fix]


class Cause(TypedDict, total=False):
    """What keeps some pods off every node. Without `fixes`, none were sought."""

    cause: str
    status: Status
    count: int
    owners: list[str]
    pods: list[str]
    fixes: list[Fix]


class Place(Answer, total=False):
    """The answer of `place`. The causes come largest first."""

    causes: list[Cause]
    pods: list[PodRow]
    workloads: list[WorkloadRow]


class Stage(TypedDict, total=False):
    """A rule, and the nodes that it was the first to refuse."""

    plugin: str
    removed: int
    left: int
    reasons: dict[str, int]


class Holder(TypedDict, total=False):
    """A pod that holds what a node lacks."""

    pod: str
    amount: str
    nominated: bool


class Lack(TypedDict, total=False):
    """What a node lacks. The amounts are quantities."""

    what: str
    requested: str
    free: str
    missing: str
    heldBy: list[Holder]


class Miss(TypedDict, total=False):
    """A node that the pod nearly fits on."""

    node: str
    lacks: list[Lack]


class Candidate(TypedDict, total=False):
    """A node where preemption makes room."""

    node: str
    victims: list[str]
    budgetViolations: int


class Failure(TypedDict, total=False):
    """A rule that a node fails."""

    plugin: str
    reasons: list[str]
    unresolvable: bool


class NodeReport(TypedDict, total=False):
    """One node in an attempt. `scores` are normalised and weighted."""

    name: str
    feasible: bool
    failures: list[Failure]
    reasons: list[str]
    scores: dict[str, int]
    rawScores: dict[str, int]
    total: int


class Explain(Answer, PodRow, total=False):
    """The answer of `explain`."""

    tied: list[str]
    funnel: list[Stage]
    nearestMisses: list[Miss]
    filters: list[str]
    preemption: list[Candidate]
    nodes: list[NodeReport]


class PodSize(TypedDict, total=False):
    """The median requests of the pods on nodes."""

    cpuMilli: int
    memoryBytes: int
    gpus: int


class NodeUsage(TypedDict, total=False):
    """What a node offers, what is requested, and what a typical pod could use."""

    name: str
    zone: str
    cordoned: bool
    cpuMilli: int
    cpuMilliRequested: int
    cpuMilliUsable: int
    memoryBytes: int
    memoryBytesRequested: int
    memoryBytesUsable: int
    gpus: int
    gpusRequested: int
    gpusUsable: int
    pods: int
    podsRequested: int
    podsUsable: int


class Usage(Answer, total=False):
    """The answer of `usage`."""

    typicalPod: PodSize
    typicalGpuPod: PodSize
    nodes: list[NodeUsage]


class Capacity(Answer, total=False):
    """The answer of `capacity`."""

    capacity: int
    podsPerSet: int
    quotaAllows: int
    pod: str
    status: Status
    message: str
    groups: dict[str, int]
    nodes: dict[str, int]


class Blocker(TypedDict, total=False):
    """A disruption budget that holds up a drain."""

    budget: str
    forGood: bool
    evictions: int
    disruptionsAllowed: int


class Stranded(TypedDict, total=False):
    """A pod that is left on a drained or failed node."""

    pod: str
    node: str
    message: str


class WhatIf(Answer, total=False):
    """The answer of `what-if`."""

    nodesAdded: int
    nodesAddedLike: dict[str, int]
    message: str
    displaced: int
    lost: list[str]
    blockedBy: list[str]
    blockers: list[Blocker]
    stranded: list[Stranded]
    causes: list[Cause]
    pods: list[PodRow]
    workloads: list[WorkloadRow]


class Scenario(TypedDict, total=False):
    """The loss of the nodes that have one value of the label."""

    value: str
    nodes: int
    displaced: int
    unplaced: int
    lost: int
    unplacedInOutage: int
    lostInOutage: int
    stuck: int
    unknown: int
    pod: str
    message: str


class FailEach(Answer, total=False):
    """The answer of `what-if --fail-each`."""

    nodesAdded: int
    nodesAddedLike: dict[str, int]
    message: str
    scenarios: list[Scenario]


class Unplaced(TypedDict, total=False):
    """A pod or workload that gets no node, whatever the plan does."""

    name: str
    message: str


class Plan(Answer, total=False):
    """What every plan has."""

    held: int
    trials: int
    unplaced: list[Unplaced]


class Obstacle(TypedDict, total=False):
    """A node, and what is in its way."""

    node: str
    message: str


class Cost(TypedDict, total=False):
    """No plan comes to less than `bound`."""

    before: float
    after: float
    bound: float


class Step(TypedDict, total=False):
    """It has exactly one of these. Pods are evicted one at a time."""

    cordon: list[str]
    evict: list[str]
    delete: list[str]
    uncordon: list[str]


class Consolidation(Plan, total=False):
    """The answer of `plan consolidate`."""

    cost: Cost
    evictions: int
    steered: bool
    freed: list[str]
    steps: list[Step]
    kept: list[Obstacle]


class Provision(Plan, total=False):
    """The answer of `plan provision`. Both maps are by template."""

    cost: Cost
    nodes: dict[str, int]
    prices: dict[str, float]


class Wave(TypedDict, total=False):
    """Nodes that are drained at once."""

    nodes: list[str]
    evictions: int


class DrainPlan(Plan, total=False):
    """The answer of `plan drain`."""

    surgeLike: list[str]
    lost: list[str]
    waves: list[Wave]
    blocked: list[Obstacle]


class PodInfo(TypedDict, total=False):
    """A pod as the cluster holds it."""

    namespace: str
    name: str
    uid: str
    node: str
    nominatedNode: str
    schedulerName: str
    priority: int
    waiting: bool
    assumed: bool
