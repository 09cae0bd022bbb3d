"""Places pods as kube-scheduler does, on a cluster that stays in memory.

    cluster = stowage.Cluster(pathlib.Path("dump.json"))
    print(cluster.capacity(deployment)["capacity"])

Every call releases the interpreter's lock while it works, and any thread may call a Cluster at any time.
"""

from ._library import Error, version
from ._objects import Objects
from ._session import Batch, Cluster, Placements, Session, Transaction

__all__ = ["Batch", "Cluster", "Error", "Objects", "Placements", "Session", "Transaction", "version"]
