"""Credentials, certificates, snapshots and the manifests of deploy/."""

from __future__ import annotations

import base64
import json
import sys
from pathlib import Path

from case import Object
from control_plane import TOKEN, free_port
from live_case import LiveCase, node, node_of, pod
from manifests import manifest
from plane import ACCOUNT
from proxy import Answer, Request


def encoded(path: Path) -> str:
    return base64.b64encode(path.read_bytes()).decode()


class Access(LiveCase):
    def kubeconfig(self, user: Object, port: int | None = None, namespace: str = "", **cluster: object) -> Path:
        return self.plane.write_kubeconfig(self.folder / "kubeconfig", user, port, namespace, **cluster)

    def snapshot(self, kubeconfig: Path) -> list[Object]:
        done = self.stowage("snapshot", "--kubeconfig", kubeconfig)
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        return json.loads(done.stdout)["items"]

    def refusal(self, kubeconfig: Path) -> str:
        done = self.stowage("snapshot", "--kubeconfig", kubeconfig)
        self.assertEqual((done.returncode, done.stdout), (2, ""))
        self.assertNotIn(TOKEN, done.stderr)
        return done.stderr

    def plugin(self, *statuses: Object) -> Object:
        """An exec plugin that gives these answers in turn, and then the last one again."""
        script = ("import json, os, sys; answers = json.loads(sys.argv[1]); log = open(os.environ['CALLS'], 'a');"
                  "asked = json.loads(os.environ['KUBERNETES_EXEC_INFO']); assert asked['spec']['cluster']['server'];"
                  "print(json.dumps(asked | {'status': answers[min(log.tell(), len(answers) - 1)]})); log.write('.');"
                  "log.close()")
        return {"exec": {"apiVersion": "client.authentication.k8s.io/v1", "command": sys.executable,
                         "args": ["-c", script, json.dumps(statuses)], "provideClusterInfo": True,
                         "env": [{"name": "CALLS", "value": str(self.folder / "calls")}], "interactiveMode": "Never"}}

    def test_every_kind_of_credential(self) -> None:
        self.create(node("a"))
        certificate, key = self.plane.folder / "reader.crt", self.plane.folder / "reader.key"
        (self.folder / "token").write_text(TOKEN + "\n")
        users: list[Object] = [
            {"tokenFile": "token"},
            {"client-certificate": "../reader.crt", "client-key": str(key)},
            {"client-certificate-data": encoded(certificate), "client-key-data": encoded(key)},
            {"token": TOKEN, "as": "reader"},
            self.plugin({"clientCertificateData": certificate.read_text(), "clientKeyData": key.read_text()})]
        for user in users:
            with self.subTest(list(user)):
                self.assertEqual(self.snapshot(self.kubeconfig(user))[0]["metadata"]["name"], "a")

    def test_a_plugin_runs_again_when_its_token_is_refused(self) -> None:
        self.assertTrue(self.snapshot(self.kubeconfig(self.plugin({"token": "stale"}, {"token": TOKEN}))))
        self.assertEqual((self.folder / "calls").read_text(), "..")

    def test_a_plugin_does_not_run_beside_a_client_certificate(self) -> None:
        certificate = {"client-certificate": "../reader.crt", "client-key": "../reader.key"}
        self.assertTrue(self.snapshot(self.kubeconfig(certificate | self.plugin({"token": "wrong"}))))
        self.assertFalse((self.folder / "calls").exists())

    def test_a_socks5_proxy_resolves_the_servers_name(self) -> None:
        socks = self.tunnel(self.plane.port, socks=True)
        self.assertTrue(self.snapshot(self.kubeconfig(
            {"token": TOKEN}, server="https://localhost:1", tls_server_name="kubernetes",
            proxy_url=f"socks5://127.0.0.1:{socks.port}")))
        self.assertEqual(set(socks.hosts), {"localhost"})

    def test_certificates_are_verified(self) -> None:
        admin = {"token": TOKEN}
        stranger = str(self.plane.folder / "reader.crt")
        self.assertIn("certificate", self.refusal(self.kubeconfig(admin, certificate_authority=stranger)))
        self.assertIn("certificate", self.refusal(self.kubeconfig(admin, certificate_authority="")))
        self.assertIn("other.example", self.refusal(self.kubeconfig(admin, tls_server_name="other.example")))
        self.assertTrue(self.snapshot(self.kubeconfig(admin, tls_server_name="kubernetes.default")))
        self.assertTrue(self.snapshot(self.kubeconfig(admin, certificate_authority="",
                                                      certificate_authority_data=encoded(self.plane.authority))))

    def test_a_list_that_fails_gives_no_snapshot(self) -> None:
        self.assertIn("status 401", self.refusal(self.kubeconfig({"token": "wrong"})))
        self.assertIn("nodes is forbidden", self.refusal(self.kubeconfig({"token": TOKEN, "as": "nobody"})))
        self.assertIn("cannot list nodes", self.refusal(self.kubeconfig({"token": TOKEN}, free_port())))

    def test_a_list_starts_over_when_its_next_page_has_expired(self) -> None:
        self.create(node("a"), node("b"), node("c"))
        proxy = self.proxy()

        def expire_third_page(request: Request) -> Answer | None:
            request.path = request.path.replace("nodes?limit=500", "nodes?limit=1")
            is_third = "continue=" in request.path and sum("continue=" in each.path for each in proxy.seen) == 2
            return Answer(410) if is_third else None

        proxy.rule = expire_third_page
        items = self.snapshot(self.kubeconfig({"token": TOKEN}, proxy.port))
        self.assertEqual([each["metadata"]["name"] for each in items if each["kind"] == "Node"], ["a", "b", "c"])
        self.assertIn("/api/v1/nodes", [request.path for request in proxy.seen])

    def test_a_snapshot_holds_no_secret_and_still_tells_templates_apart(self) -> None:
        first = {"name": "init", "image": "init", "env": [{"name": "A", "value": "hunter2"}]}
        secret = pod("web", initContainers=[first], schedulerName="default-scheduler")
        probe = {"httpGet": {"port": 80, "httpHeaders": [{"name": "Authorization", "value": "hunter2"}]}}
        secret["spec"]["containers"][0] |= {"env": [{"name": "PASSWORD", "value": "hunter2"}], "livenessProbe": probe}
        copy = json.dumps(secret["spec"])
        annotations = {"cnpg.io/podSpec": copy, "example.com/packed": base64.b64encode(copy.encode()).decode(),
                       "example.com/url": "db://ann:hunter2@db", "example.com/tier": "gold", "example.com/own": "a b"}
        secret["metadata"]["annotations"] = annotations
        template: Object = {"metadata": {"labels": {"app": "a"}, "annotations": annotations}, "spec": secret["spec"]}
        deployment = manifest("apps/v1", "Deployment", "web", "default", spec={
            "replicas": 0, "selector": {"matchLabels": {"app": "a"}}, "template": template})
        self.create(node("a"), secret, deployment)
        self.addCleanup(self.plane.delete, "/apis/apps/v1/namespaces/default/deployments/web")
        source = ["--kubeconfig", self.plane.kubeconfig]
        text = self.stowage("snapshot", *source, "--keep-annotation=example.com/own").stdout
        self.assertEqual((text.count("PASSWORD"), text.count("hunter2")), (2, 0))
        kept = [each["metadata"]["annotations"] for each in json.loads(text)["items"] if each["kind"] == "Pod"]
        self.assertEqual(kept, [{"example.com/tier": "gold", "example.com/own": "a b"}])

        def digest() -> str:
            stored = [each for each in self.snapshot(self.plane.kubeconfig)
                      if (each["kind"], each["metadata"]["name"]) == ("Deployment", "web")]
            return stored[0]["metadata"]["annotations"]["stowage.io/template-digest"]

        first_digest = digest()
        for value, is_same in (("hunter3", False), ("hunter2", True)):
            template["spec"]["containers"][0]["env"][0]["value"] = value
            self.plane.call("PUT", "/apis/apps/v1/namespaces/default/deployments/web", deployment)
            self.assertEqual(digest() == first_digest, is_same)

    def test_the_questions_only_read(self) -> None:
        self.create(node("a", cpu="4"), node("b", cpu="4"), pod("web", schedulerName="default-scheduler"))
        (self.folder / "pod.json").write_text(json.dumps(pod("copy", cpu="2", schedulerName="default-scheduler")))
        source = ["--kubeconfig", self.kubeconfig({"token": TOKEN, "as": "reader"}), "--context=test", "-o", "json"]
        applied = ["-f", self.folder / "pod.json"]

        def ask(*arguments: object) -> Object:
            return json.loads(self.stowage(*arguments, *source).stdout)

        self.assertEqual(ask("place")["pods"][0]["node"], "a")
        self.assertEqual([each["name"] for each in ask("explain", "default/web")["nodes"]], ["a", "b"])
        self.assertEqual(ask("capacity", *applied)["capacity"], 4)
        self.assertEqual(ask("what-if", "--drain=a", *applied)["pods"][0]["node"], "b")
        self.assertIsNone(node_of(self.pod("web")))

    def test_the_contexts_namespace_is_the_default(self) -> None:
        self.create(node("a"))
        bare = pod("web", schedulerName="default-scheduler")
        del bare["metadata"]["namespace"]
        (self.folder / "pod.json").write_text(json.dumps(bare))
        source = ["--kubeconfig", self.kubeconfig({"token": TOKEN}, namespace="shop"), "-f", self.folder / "pod.json"]
        for name, *flags in (["shop/web"], ["default/web", "-n", "default"]):
            self.assertEqual(json.loads(self.stowage("place", *source, *flags, "-o", "json").stdout)["pods"][0]["pod"],
                             name)
        self.assertEqual(self.stowage("explain", "web", *source).returncode, 0)

    def test_the_manifests_are_valid_and_grant_little(self) -> None:
        deployment = self.plane.call("GET", "/apis/apps/v1/namespaces/kube-system/deployments/stowage")["spec"]
        self.assertEqual((deployment["replicas"], deployment["template"]["spec"]["serviceAccountName"]), (2, "stowage"))
        self.assertEqual(deployment["template"]["spec"]["nodeSelector"], {"kubernetes.io/os": "linux"})
        for verb, resource in (("get", "secrets"), ("create", "pods"), ("patch", "pods"), ("patch", "nodes")):
            self.assertFalse(self.plane.may(ACCOUNT, verb=verb, resource=resource, namespace="kube-system"))
        lease = {"verb": "update", "group": "coordination.k8s.io", "resource": "leases", "namespace": "kube-system"}
        self.assertTrue(self.plane.may(ACCOUNT, name="stowage", **lease))
        self.assertFalse(self.plane.may(ACCOUNT, name="kube-scheduler", **lease))
