"""The forms of a plan. tests/questions has what makes one right."""

from __future__ import annotations

import os
import subprocess

from program import CLUSTER, RELEASE, ROOT, ProgramTest, node

CATALOGUE = ("--catalogue", str(ROOT / "examples/catalogue.yaml"))
PLANS = [(0, "consolidate", *CLUSTER), (0, "provision", *CLUSTER, *CATALOGUE),
         (1, "drain", *CLUSTER, *RELEASE, "--selector", "pool=general", "--surge", "1")]


class Plans(ProgramTest):
    def test_each_form(self):
        for code, *plan in PLANS:
            with self.subTest(plan[0]):
                answer = self.answer("plan", *plan, code=code)
                self.assertEqual(answer["held"], answer["trials"])
                verdict = self.stowage("plan", *plan, code=code).stdout.splitlines()[0]
                page = self.stowage("plan", *plan, "-o", "html", code=code).stdout
                self.assertIn(f"<h1>{verdict}</h1>", page)
                self.assertIn("<h3>Before</h3><h3>After</h3>", page)
                script = self.stowage("plan", *plan, "-o", "script", code=code).stdout
                subprocess.run(["shellcheck", "--severity=warning", "-"], input=script, text=True, check=True)

    def test_the_pending_job_gets_a_gpu_node(self):
        answer = self.answer("plan", "provision", *CLUSTER, *CATALOGUE)
        self.assertEqual((list(answer["nodes"].values()), answer["cost"]["after"]), ([1], 6))

    def test_a_name_stays_text_in_a_script(self):
        name = "-a'; touch broken; echo '$(touch broken) b"
        odd = node("a")
        odd["metadata"] |= {"uid": "a", "name": name}
        script = self.stowage("plan", "consolidate", "--state", self.file(odd), "-o", "script").stdout
        kubectl = self.folder / "kubectl"
        kubectl.write_text('#!/bin/sh\n[ "$1" = get ] || printf "%s\\n" "$@"\n')
        kubectl.chmod(0o755)
        words = subprocess.check_output(["bash", "-c", script], cwd=self.folder, text=True,
                                        env=os.environ | {"KUBECTL": str(kubectl)}).splitlines()
        self.assertEqual(words[:-1], ["cordon", "--", name, "delete", "node", "--", name])
        self.assertFalse((self.folder / "broken").exists())

    def test_mistakes(self):
        self.assert_refused("needs --catalogue", "plan", "provision", *CLUSTER)
        self.assert_refused("--surge is only for plan drain", "plan", "consolidate", *CLUSTER, "--surge", "2")
        self.assert_refused("no node matches", "plan", "drain", *CLUSTER, "-l", "pool=none")
        self.assert_refused("no node offers", "plan", "consolidate", *CLUSTER, "--free", "example.com/fpga")
        self.assert_refused("stowage.io/price", "plan", "consolidate", "--state",
                            self.file(node("a", **{"stowage.io/price": "cheap"})))
