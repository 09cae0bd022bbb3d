"""The control plane of the live tests: it has the RBAC of deploy/, and it can be restarted and restored."""

from __future__ import annotations

import json
import shutil
import signal
import subprocess
from pathlib import Path

from case import Object
from control_plane import ControlPlane, binaries, collection, wait_until

DEPLOY = Path(__file__).resolve().parents[3] / "deploy"
ACCOUNT = "system:serviceaccount:kube-system:stowage"
LEASE = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/stowage"


class Plane(ControlPlane):
    def __enter__(self) -> Plane:
        super().__enter__()
        try:
            self._grant_access()
        except BaseException:
            self.__exit__()
            raise
        return self

    def _grant_access(self) -> None:
        self.authority = self.folder / "certs" / "apiserver.crt"
        wait_until(lambda: bool(self.get("/api/v1/namespaces/kube-system")), "the system's namespace")
        # kubectl only turns YAML into JSON. Its own validation would fetch every schema, which takes long.
        text = self.kubectl("create", "--dry-run=client", "--validate=false", "-o", "json", "-f", str(DEPLOY))
        deployed = json.loads("[" + text.replace("}\n{", "},{") + "]")
        readers = {"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "ClusterRoleBinding",
                   "metadata": {"name": "reader"}, "subjects": [{"kind": "User", "name": "reader"}],
                   "roleRef": {"kind": "ClusterRole", "name": "stowage-reader"}}
        for obj in (*deployed, readers):
            self.call("POST", collection(obj).replace("/namespaces/default", "") + "?fieldValidation=Strict", obj)
        self.token = self.call("POST", "/api/v1/namespaces/kube-system/serviceaccounts/stowage/token",
                               {"spec": {"expirationSeconds": 86400}})["status"]["token"]
        wait_until(lambda: all(self.may(user, verb="list", resource="nodes") for user in ("reader", ACCOUNT)), "RBAC")

    def may(self, user: str, **attributes: str) -> bool:
        review = {"spec": {"user": user, "resourceAttributes": attributes}}
        return self.call("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", review)["status"]["allowed"]

    def start(self, program: str, *flags: str, read_log: bool = False) -> subprocess.Popen[str]:
        if program == "etcd":
            self._etcd_flags, self._etcd = flags, super().start(program, *flags)
            return self._etcd
        if program != "kube-apiserver":
            return super().start(program, *flags, read_log=read_log)
        # One self-signed certificate is both the user "reader" and the authority for clients.
        subprocess.run(["openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes",
                        "-subj", "/CN=reader", "-keyout", "reader.key", "-out", "reader.crt"],
                       cwd=self.folder, check=True, capture_output=True)
        self._flags = (*flags, "--client-ca-file=reader.crt")
        self._api_server = super().start(program, *self._flags)
        return self._api_server

    def restart_api_server(self, *flags: str) -> None:
        self._api_server.kill()
        self._api_server.wait()
        self._api_server = super().start("kube-apiserver", *self._flags, *flags)
        wait_until(lambda: self._send("GET", "/readyz")[0] == 200, "the API server")

    def back_up(self) -> None:
        shutil.rmtree(self.folder / "backup", ignore_errors=True)  # A test that failed may have left one.
        self._etcd.send_signal(signal.SIGSTOP)
        try:
            shutil.copytree(self.folder / "etcd", self.folder / "backup")
        finally:
            self._etcd.send_signal(signal.SIGCONT)

    def restore(self) -> None:
        """Goes back to the backup, revision and all, as `etcdutl snapshot restore` does by default."""
        for process in (self._api_server, self._etcd):
            process.kill()
            process.wait()
        shutil.rmtree(self.folder / "etcd")
        (self.folder / "backup").rename(self.folder / "etcd")
        self.start("etcd", *self._etcd_flags)
        self.restart_api_server()

    def compact_history(self) -> None:
        etcd = next(flag for flag in self._flags if flag.startswith("--etcd-servers=")).partition("=")[2]
        revision = self.call("GET", "/api/v1/pods?limit=1")["metadata"]["resourceVersion"]
        subprocess.run([binaries() / "etcdctl", f"--endpoints={etcd}", "compact", revision],
                       check=True, capture_output=True)

    def kubectl(self, *arguments: str) -> str:
        command = [str(binaries() / "kubectl"), f"--kubeconfig={self.kubeconfig}", f"--cache-dir={self.folder}"]
        return subprocess.run([*command, *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout

    def write_kubeconfig(self, path: Path, user: Object, port: int | None = None, namespace: str = "",
                         **cluster: object) -> Path:
        """`port` is that of a proxy, which spares itself the cost of TLS."""
        server = {"server": f"http://127.0.0.1:{port}" if port else f"https://127.0.0.1:{self.port}",
                  "certificate-authority": str(self.authority)}
        path.write_text(json.dumps({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": server | {k.replace("_", "-"): v for k, v in cluster.items()}}],
            "users": [{"name": "test", "user": user}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": namespace}}]}))
        return path

    def get(self, path: str) -> Object | None:
        status, body = self._send("GET", path)
        return json.loads(body) if status == 200 else None

    def delete(self, path: str) -> None:
        self._send("DELETE", path + "?gracePeriodSeconds=0")

    def clear(self) -> None:
        for kind in ("pods", "services", "events"):
            self.delete(f"/api/v1/namespaces/default/{kind}")
        self.delete("/api/v1/nodes")
        resources = "/apis/resource.k8s.io/v1"
        claims = f"{resources}/namespaces/default/resourceclaims"
        for claim in self.call("GET", claims)["items"]:
            self._send("PATCH", f"{claims}/{claim['metadata']['name']}", {"metadata": {"finalizers": None}})
        for path in (claims, f"{resources}/resourceslices", f"{resources}/deviceclasses"):
            self.delete(path)
        self.delete(LEASE)
