"""Formats, terminals, pipes and signals."""

from __future__ import annotations

import os
import pty
import resource
import signal
import subprocess
from html.parser import HTMLParser

import yaml
from program import CLUSTER, RELEASE, STOWAGE, ProgramTest, node, pod, stream

QUESTIONS = [("place", *CLUSTER, *RELEASE), ("explain", "shop/db-0", *CLUSTER, *RELEASE),
             ("explain", "ml/train-0", *CLUSTER, *RELEASE), ("capacity", *CLUSTER, *RELEASE),
             ("what-if", *CLUSTER, "--drain", "node-a2", "--delete", "node-a1", "--add-nodes-like", "node-a1"),
             ("what-if", *CLUSTER, "--add-nodes-like", "gpu-a1", "--fail-each", "kubernetes.io/hostname")]
MARKUP = "<script>x</script>\"'&\x1b[2J\u202e\u00e9"


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: list[str] = []
        self.attributes: set[str] = set()
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.tags.append(tag)
        self.attributes.update(name for name, _ in attrs)

    def handle_data(self, data: str) -> None:
        self.text += data


class Formats(ProgramTest):
    def test_yaml_says_what_json_does(self) -> None:
        odd_names = self.file(*(node(name, 1) for name in ("no", "null", "1e3", "0x10", "1.5", "2024-01-01")))
        for question in [*QUESTIONS, ("capacity", "--state", odd_names, "-f", self.file(pod("p")))]:
            with self.subTest(question):
                as_yaml = yaml.safe_load(self.stowage(*question, "-o=yaml").stdout)
                self.assertIsInstance(as_yaml["timing"]["placeSeconds"], float)
                self.assertEqual(as_yaml | {"timing": 0}, self.answer(*question) | {"timing": 0})

    def test_a_page_stands_alone_and_opens_with_the_verdict(self) -> None:
        for question in QUESTIONS:
            with self.subTest(question):
                html = self.stowage(*question, "-o", "html").stdout
                verdict = self.stowage(*question, "-o", "wide").stdout.splitlines()[0]
                page = Page(html)
                self.assertIn(f"<h1>{verdict}</h1>", html)
                self.assertEqual(page.tags[page.tags.index("body") + 1], "header")
                self.assertGreaterEqual(page.tags.count("i"), 8)
                self.assertFalse(page.attributes & {"src", "href"})

    def hostile(self) -> tuple[str, ...]:
        # Objects with a UID are taken as they stand, so any text gets through.
        odd = node("a", 4, **{"topology.kubernetes.io/zone": MARKUP})
        odd["metadata"] |= {"uid": "a", "name": MARKUP}
        volumes = [{"name": "data", "persistentVolumeClaim": {"claimName": MARKUP}}]
        return ("--state", self.file(odd), "-f", self.file(pod("p", volumes=volumes)))

    def test_text_stays_text_and_secrets_stay_out(self) -> None:
        hostile = self.hostile()
        self.assertEqual(self.answer("explain", "p", *hostile, code=1)["nodes"][0]["name"], MARKUP)
        for command in (["place"], ["explain", "p"], ["capacity", "--min=1"], ["what-if"]):
            for output in ("table", "wide", "json", "yaml", "html"):
                with self.subTest(command=command, output=output):
                    done = self.stowage(*command, *hostile, "-o", output, code=1)
                    for unwanted in ("\x1b", "\u202e", "hunter2"):
                        self.assertNotIn(unwanted, done.stdout + done.stderr)
                    if output == "html":
                        self.assertNotIn("script", Page(done.stdout).tags)

    def browse(self, html: str, fragment: str = "") -> str:
        path = self.folder / "report.html"
        path.write_text(html)
        browser = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
                   "--host-resolver-rules=MAP * ~NOTFOUND", f"--user-data-dir={self.folder / 'profile'}", "--dump-dom"]
        return subprocess.run([*browser, path.as_uri() + fragment], capture_output=True, text=True, timeout=300,
                              check=True).stdout

    def test_a_large_page_says_what_it_is_of_and_filters_its_rows(self) -> None:
        origin = {"stowage.io/cluster-name": "prod <eu>", "stowage.io/taken-at": "2026-01-05T10:00:00Z"}
        system = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": "kube-system", "annotations": origin}}
        state = self.file(system, *(node(f"n{n}") for n in range(5000)), *(pod(f"p{n}x", 9) for n in range(10_000)))
        dom = self.browse(self.stowage("place", "--state", state, "-o", "html", code=1).stdout, "#filter=p9876x")
        header = Page(dom[dom.index("<header"):dom.index("</header>")]).text
        for words in ("prod <eu>", "2026-01-05", "1.34", "10000 of 10000 pods", "What to do", "--fixes"):
            self.assertIn(words, header)
        self.assertEqual((dom.count("<li>"), dom.count("<li hidden")), (1, 9999))
        self.assertIn('<details open=""><summary>10000 pods', dom)

    def test_a_page_says_which_pods_could_use_the_free_gpus(self) -> None:
        text = Page(self.stowage("usage", *CLUSTER, "-o", "html").stdout).text
        self.assertIn("3 GPUs, 12 CPU, 64Gi memory", text)
        self.assertIn("3 by pods of 1 GPU, 2 by pods of 2 GPUs, 0 by pods of 4 GPUs", text)

    def test_a_browser_reads_the_page_the_same_way(self) -> None:
        dom = self.browse(self.stowage("place", *self.hostile(), "-o", "html", code=1).stdout)
        self.assertEqual(Page(dom).tags.count("i"), 2)
        self.assertNotIn("script", Page(dom).tags)
        self.assertIn("<script>x</script>", Page(dom).text)


class Habits(ProgramTest):
    def test_help_and_version(self) -> None:
        self.assertIn("kube-scheduler v1.34.3", self.stowage("--version").stdout)
        for command in ("place", "explain", "capacity", "what-if"):
            self.assertIn(command, self.stowage("--help").stdout)
            self.assertIn("Examples:", self.stowage(command, "--help").stdout)
        self.assert_refused("unknown flag --stat", "place", "--stat", "x")

    def test_as_a_kubectl_plugin(self) -> None:
        plugin = os.path.join(os.path.dirname(STOWAGE), "kubectl-stowage")
        self.assertIn("kubectl stowage place", subprocess.check_output([plugin, "place", "-h"], text=True))

    def test_completion(self) -> None:
        script = self.stowage("completion", "bash").stdout
        for line, expected in (("wh", "what-if"), ("what-if --fail-e", "--fail-each"), ("place -o h", "html")):
            ask = f'COMP_WORDS=(stowage {line}); COMP_CWORD={len(line.split())}; _stowage; echo "${{COMPREPLY[@]}}"'
            self.assertEqual(subprocess.check_output(["bash", "-c", script + ask], text=True).strip(), expected)

    def test_colour_only_on_a_terminal(self) -> None:
        piped = self.stowage(*QUESTIONS[0])
        self.assertNotIn("\x1b", piped.stdout)
        self.assertEqual(piped.stderr, "")
        for no_colour in ("", "1"):
            reader, writer = pty.openpty()
            subprocess.run([STOWAGE, *QUESTIONS[0]], stdout=writer, check=True,
                           env=os.environ | {"TERM": "xterm", "NO_COLOR": no_colour})
            self.assertEqual(os.read(reader, 5) == b"\x1b[32m", not no_colour)
            os.close(reader)
            os.close(writer)

    def test_a_closed_pipe_ends_quietly(self) -> None:
        reader, writer = os.pipe()
        os.close(reader)
        done = subprocess.run([STOWAGE, *QUESTIONS[0]], stdout=writer, stderr=subprocess.PIPE)
        os.close(writer)
        self.assertEqual((done.returncode, done.stderr), (-signal.SIGPIPE, b""))

    def test_a_full_disk_is_an_error(self) -> None:
        with open("/dev/full", "w") as full:
            done = subprocess.run([STOWAGE, *QUESTIONS[0]], stdout=full, stderr=subprocess.PIPE, text=True)
        self.assertEqual(done.returncode, 2)
        self.assertIn("No space left", done.stderr)

    def test_running_out_of_memory_is_an_error(self) -> None:
        template = {"metadata": {"labels": {"app": "web"}}, "spec": pod("web")["spec"]}
        huge = {"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"},
                "spec": {"replicas": 9_000_000, "selector": {"matchLabels": {"app": "web"}}, "template": template}}
        limit = 400 << 20
        done = subprocess.run([STOWAGE, "place", "--threads", "2", "--state", self.file(node("a")), "-f", "-"],
                              input=stream(huge), capture_output=True, text=True,
                              preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (limit, limit)))
        self.assertEqual((done.returncode, done.stdout, done.stderr), (2, "", "error: out of memory\n"))

    def test_ctrl_c_ends_quietly(self) -> None:
        with subprocess.Popen([STOWAGE, "place", "--state", "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                              stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
                              text=True) as process:
            assert process.stdin
            process.stdin.write(stream(node("a")) + " " * 200_000)  # More than a pipe holds, so it is reading.
            process.stdin.flush()
            process.send_signal(signal.SIGINT)
            self.assertEqual(process.communicate(), ("", ""))
        self.assertEqual(process.returncode, -signal.SIGINT)
