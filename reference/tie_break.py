"""Makes kube-scheduler repeatable.

kube-scheduler breaks ties at random. To make it repeatable without touching its code, every score
weight is multiplied by SCALE, and an extender adds less than SCALE by the rank of the node's name.
"""

from __future__ import annotations

import copy
import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

from case import Object

SCALE = 100_000
WEIGHTS = {"TaintToleration": 3, "NodeAffinity": 2, "PodTopologySpread": 2, "InterPodAffinity": 2,
           "NodeResourcesFit": 1, "NodeResourcesBalancedAllocation": 1, "ImageLocality": 1}


def serve_tie_break(node_names: list[str]) -> ThreadingHTTPServer:
    if len(node_names) * 10 >= SCALE:  # kube-scheduler multiplies an extender's score by 10.
        sys.exit(f"a recorded case needs fewer than {SCALE // 10} nodes")
    rank = {name: len(node_names) - index for index, name in enumerate(sorted(node_names))}

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self) -> None:
            names = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["NodeNames"]
            body = json.dumps([{"Host": name, "Score": rank[name]} for name in names]).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        def handle_error(self, request: Any, client_address: Any) -> None:
            if not isinstance(sys.exc_info()[1], ConnectionError):  # As when a scheduler is stopped.
                super().handle_error(request, client_address)

    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def repeatable(config: Object | None, tie_break_port: int) -> Object:
    config = copy.deepcopy(config or {})
    config.setdefault("percentageOfNodesToScore", 100)
    # One worker, so that sampling stops at the same node each time; no retry that we did not ask for.
    config |= {"parallelism": 1, "podInitialBackoffSeconds": 3600, "podMaxBackoffSeconds": 3600}
    for profile in config.setdefault("profiles", [{}]):
        plugins, weights = profile.setdefault("plugins", {}), dict(WEIGHTS)
        for point in (plugins.get("multiPoint", {}), plugins.get("score", {})):
            off = {plugin["name"] for plugin in point.get("disabled", [])}
            weights = {name: weight for name, weight in weights.items() if not off & {name, "*"}}
            weights |= {p["name"]: p.get("weight", 1) for p in point.get("enabled", []) if p["name"] in WEIGHTS}
        arguments = profile.setdefault("pluginConfig", [])
        if all(entry["name"] != "DefaultPreemption" for entry in arguments):  # Or it tries a random subset.
            arguments.append({"name": "DefaultPreemption", "args": {"minCandidateNodesPercentage": 100}})
        plugins["score"] = {"disabled": [{"name": "*"}],
                            "enabled": [{"name": name, "weight": w * SCALE} for name, w in weights.items()]}
    config.setdefault("extenders", []).append({
        "urlPrefix": f"http://127.0.0.1:{tie_break_port}", "prioritizeVerb": "rank", "weight": 1,
        "nodeCacheCapable": True})
    return config
