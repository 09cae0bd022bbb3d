"""The same questions give the same JSON everywhere, and it is what the schema and Python's types say."""

import json
import os
import subprocess
import tempfile
import typing
import unittest
from pathlib import Path

import jsonschema
import stowage

ROOT = Path(__file__).resolve().parents[2]
STATE = ROOT / "examples/cluster.yaml"
RELEASE, CATALOGUE, TRAINING = ({"path": str(ROOT / f"examples/{name}.yaml")}
                                for name in ("release", "catalogue", "training"))
ZONE = "topology.kubernetes.io/zone"
QUESTIONS = [
    ("Place", {"question": "place", "fixes": True}),
    ("Place", {"question": "place", "apply": [RELEASE, TRAINING], "failOn": "warning"}),
    ("Place", {"question": "place", "state": {"path": str(ROOT / "examples/gpus.yaml")}, "apply": TRAINING}),
    ("Explain", {"question": "explain", "pod": "ml/train-0"}),
    ("Explain", {"question": "explain", "pod": "db-0", "namespace": "shop", "apply": RELEASE}),
    ("Usage", {"question": "usage"}),
    ("Capacity", {"question": "capacity", "apply": RELEASE, "groupBy": ZONE, "min": 3}),
    ("WhatIf", {"question": "what-if", "drain": ["node-a1", "node-a2", "node-b1"], "fail": "gpu-a1", "fixes": True}),
    ("WhatIf", {"question": "what-if", "apply": RELEASE, "deleteSelector": f"{ZONE}=zone-c",
                "addNodesLike": ["node-a1", "node-b1"], "count": "auto"}),
    ("FailEach", {"question": "what-if", "failEach": ZONE}),
    ("Consolidation", {"question": "plan consolidate", "catalogue": CATALOGUE, "maxEvictions": 5}),
    ("Provision", {"question": "plan provision", "catalogue": CATALOGUE}),
    ("DrainPlan", {"question": "plan drain", "selector": "pool=general", "surge": 1})]
SCHEMA = json.loads((ROOT / "api/schema.json").read_text())


def arguments_of(question):
    words = [*question["question"].split(), "--state", STATE, "-o", "json"]
    for field, given in list(question.items())[1:]:
        flag = "--" + "".join("-" + letter.lower() if letter.isupper() else letter for letter in field)
        for value in given if isinstance(given, list) else [given]:
            words += {"pod": [], "apply": ["-f"]}.get(field, [flag])
            words += [] if value is True else [value["path"] if isinstance(value, dict) else str(value)]
    return words


def validate(name, value):
    """The schema lets answers grow. Here it does not, so that it describes every field."""
    strict = {key: {"additionalProperties": False, **each} if "properties" in each else each
              for key, each in SCHEMA["$defs"].items()}
    jsonschema.validate(value, SCHEMA | {"anyOf": [{"$ref": f"#/$defs/{name}"}], "$defs": strict})


def printed(*command, stdin=None):
    return json.loads(subprocess.run(command, input=stdin, stdout=subprocess.PIPE, text=True).stdout)


class Languages(unittest.TestCase):
    def test_the_same_answers(self):
        folder = self.enterContext(tempfile.TemporaryDirectory())
        for cgo in "01":
            subprocess.run(["go", "build", "-o", f"{folder}/cgo-{cgo}"], cwd=Path(__file__).parent / "ask-go",
                           env=os.environ | {"CGO_ENABLED": cgo}, check=True)
        program, cluster = os.environ["STOWAGE"], stowage.Cluster(STATE)
        for name, question in QUESTIONS:
            with self.subTest(question):
                text = json.dumps(question)
                expected = printed(program, *arguments_of(question))
                validate("Question", question)
                validate(name, expected)
                for answer in (printed(os.environ["ASK_C"], STATE, text), printed(f"{folder}/cgo-1", STATE, text),
                               printed(f"{folder}/cgo-0", STATE, text), cluster.ask(question),
                               printed(program, "pipe", "--state", STATE, stdin=text)["result"]):
                    self.assertEqual(answer | {"timing": 0}, expected | {"timing": 0})

    def test_the_types_of_python_have_the_fields_of_the_schema(self):
        for name, described in SCHEMA["$defs"].items():
            if "properties" in described and not name.endswith("Question"):
                fields = set(typing.get_type_hints(getattr(stowage.answers, name)))
                self.assertEqual(fields - {"displacedFrom"}, set(described["properties"]) - {"displacedFrom"}, name)
