"""`stowage place` with extenders: the same decisions as kube-scheduler's, and TLS."""

from __future__ import annotations

import base64
import json
import ssl
import subprocess
import tempfile
import unittest
from pathlib import Path

from case import Object
from extender_case import RECORDINGS, VERBS, crowded_cluster, extenders
from harness import ExtenderServer, place, run_place
from manifests import node, pod


class RecordedExtenders(unittest.TestCase):
    def check(self, by_name: bool) -> None:
        case = crowded_cluster()
        with ExtenderServer(VERBS) as server:
            rows = place(case.cluster, case.pods, {"extenders": extenders(server.url, by_name)})
        actual = {row["pod"]: row | {"victims": sorted(row.get("victims", []))} for row in rows}
        expected = json.loads(RECORDINGS[by_name].read_text())["pods"]
        self.assertEqual(len(rows), len(expected))
        for want in expected:
            want.setdefault("victims", [])
            self.assertEqual({field: actual[want["pod"]].get(field) for field in want}, want)

    def test_with_a_node_cache(self) -> None:
        self.check(by_name=True)

    def test_with_whole_objects(self) -> None:
        self.check(by_name=False)


class PassedOver(unittest.TestCase):
    def test_an_ignorable_extender_that_fails_is_named_once(self) -> None:
        case = crowded_cluster()
        with ExtenderServer({}) as server:
            extender = {"urlPrefix": server.url, "filterVerb": "filter", "ignorable": True}
            done = run_place(case.cluster, case.pods, {"extenders": [extender]})
        self.assertEqual(done.stderr.count(f"extender at URL {server.url}/filter, code 404"), 1)
        self.assertEqual(json.loads(done.stdout)["pods"], place(case.cluster, case.pods))


class Https(unittest.TestCase):
    """Each certificate is self-signed, and so its own authority."""

    @classmethod
    def setUpClass(cls) -> None:
        cls.folder = Path(cls.enterClassContext(tempfile.TemporaryDirectory()))
        for name in ("server", "client", "stranger"):
            subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:prime256v1",
                            "-nodes", "-subj", f"/CN={name}", "-addext", f"subjectAltName=DNS:{name}.test",
                            "-keyout", f"{name}.key", "-out", f"{name}.crt"],
                           cwd=cls.folder, check=True, capture_output=True)

    def path(self, name: str) -> str:
        return str(self.folder / name)

    def data(self, name: str) -> str:
        return base64.b64encode((self.folder / name).read_bytes()).decode()

    def reaches(self, settings: Object, wants_client: bool = False) -> bool:
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(self.path("server.crt"), self.path("server.key"))
        if wants_client:
            tls.verify_mode = ssl.CERT_REQUIRED
            tls.load_verify_locations(self.path("client.crt"))
        nodes = [node(name, {}, {"pods": "1"}) for name in "ab"]
        with ExtenderServer({"filter": lambda _: {"NodeNames": ["b"]}}, tls) as server:
            extender = {"urlPrefix": server.url, "filterVerb": "filter", "nodeCacheCapable": True, "httpTimeout": "60s"}
            [row] = place(nodes, [pod("p", "p", {}, {})], {"extenders": [extender | settings]})
        if row.get("node") != "b":
            self.assertIn(f"failed filter with extender at URL {server.url}/filter", row["message"])
        return row.get("node") == "b"

    def test_the_server_needs_the_right_authority_and_name(self) -> None:
        trusting = {"caFile": self.path("server.crt"), "serverName": "server.test"}
        self.assertTrue(self.reaches({"tlsConfig": trusting}))
        self.assertFalse(self.reaches({"tlsConfig": trusting | {"serverName": ""}}))
        self.assertFalse(self.reaches({"tlsConfig": trusting | {"caFile": self.path("stranger.crt")}}))
        self.assertFalse(self.reaches({}))

    def test_enable_https_verifies_only_with_an_authority(self) -> None:
        self.assertTrue(self.reaches({"enableHTTPS": True}))
        self.assertFalse(self.reaches({"enableHTTPS": True, "tlsConfig": {"caData": self.data("stranger.crt")}}))

    def test_a_client_certificate_comes_from_files_or_data(self) -> None:
        trusting = {"caData": self.data("server.crt"), "serverName": "server.test"}
        files = {"certFile": self.path("client.crt"), "keyFile": self.path("client.key")}
        data = {"certData": self.data("client.crt"), "keyData": self.data("client.key")}
        self.assertTrue(self.reaches({"tlsConfig": trusting | files}, wants_client=True))
        self.assertTrue(self.reaches({"tlsConfig": trusting | data}, wants_client=True))
        self.assertFalse(self.reaches({"tlsConfig": trusting}, wants_client=True))
