"""Every family of small random cases, by name."""

from __future__ import annotations

from case import Case
from device_cases import DEVICE_FAMILIES, DeviceGenerator
from preemption_cases import nominees, rungs
from random_cases import FEATURES, Generator
from volume_cases import exclusive, migration, pools, provisioning

SPECIAL = {"rungs": rungs, "nominees": nominees, "provisioning": provisioning, "pools": pools,
           "migration": migration, "exclusive": exclusive}
FAMILIES = [*FEATURES, *SPECIAL, *DEVICE_FAMILIES]


def random_case(family: str, seed: int) -> Case:
    if family in DEVICE_FAMILIES:
        return DeviceGenerator(family, seed).case()
    return SPECIAL[family](seed) if family in SPECIAL else Generator(family, seed).case()
