"""scripts/check-layers, on small trees."""

import subprocess
import tempfile
import unittest
from pathlib import Path

SCRIPT = Path(__file__).resolve().parents[2] / "scripts" / "check-layers"


def complaints(files):
    with tempfile.TemporaryDirectory() as root:
        for name, header in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_text(f'#include "{header}"\n')
        done = subprocess.run([SCRIPT, root], capture_output=True, text=True)
    assert done.returncode == bool(done.stderr)
    return done.stderr


class Layers(unittest.TestCase):
    def test_an_include_may_point_to_an_earlier_layer(self):
        self.assertEqual(complaints({"engine/cycle/a.cpp": "engine/cache/b.h", "questions/a.h": "stowage/error.h"}), "")

    def test_other_includes_are_refused(self):
        for name, header in [("model/a.h", "engine/scheduler.h"), ("engine/cache/a.h", "engine/scheduler.h"),
                             ("plugins/a.cpp", "engine/cache/plan.h"), ("kube/a.cpp", "stowage/error.h"),
                             ("api/include/stowage/a.h", "model/pod.h"), ("engine/a.cpp", "../plugins/a.h")]:
            with self.subTest(name):
                self.assertIn(f"{name}:1: ", complaints({name: header}))

    def test_a_crowded_folder_is_refused(self):
        self.assertIn("model: 41 C++ files", complaints({f"model/{i}.h": "model/a.h" for i in range(41)}))
