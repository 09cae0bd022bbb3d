"""The protocol of `stowage pipe`. The Go package's tests without cgo try its other calls."""

from __future__ import annotations

import json

from program import ProgramTest, node, pod, stream


class Pipe(ProgramTest):
    def replies(self, text, *flags):
        return [json.loads(line) for line in self.stowage("pipe", *flags, stdin=text).stdout.splitlines()]

    def test_a_bad_line_gets_an_error_and_loses_nothing(self):
        bad = ["", '{"call": "fly", "release": [1]}', "{", "[]",
               "null", "\x00\xff", "[" * 5000, '{"call": "fly"}', '{"call": "put", "objects": "kind: ["}',
               '{"question": "capacity"}', '{"question": 3}', '{"call": "commit"}', '{"call": "place", "batch": 9}',
               '{"call": "open", "kubernetesVersion": "0.1"}', '{"question": "usage", "state": {"path": "-"}}',
               json.dumps({"call": "put", "objects": node("b"), "misspelt": 1})]
        first, *errors, last = self.replies(
            "\ufeff" + stream({"call": "put", "objects": [node("a"), pod("p")]}) + "\r\n".join(bad) + "\n"
            + json.dumps({"id": "last", "call": "place", "batch": 1}))
        self.assertEqual(first["result"]["size"], 1)
        self.assertEqual([reply["error"]["code"] for reply in errors], ["invalidInput"] * len(bad))
        self.assertEqual((last["id"], last["result"]["pods"][0]["evaluatedNodes"]), ("last", 1))

    def test_a_watched_question_can_be_stopped(self):
        question = {"question": "place", "apply": pod("p"), "watch": True}
        replies = self.replies(stream(question) + "false\n" + stream({"call": "pods"}), "--state", self.file(node("a")))
        self.assertEqual([next(iter(reply)) for reply in replies], ["progress", "error", "result"])
        self.assertEqual(replies[2]["result"]["pods"], [])
