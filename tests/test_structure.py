"""The folders depend one way, in the order that docs/architecture.md gives."""

import re
import unittest

from harness import ROOT


class Structure(unittest.TestCase):
    def test_folders_include_only_those_before_them(self):
        order = re.findall(r"(?m)^\| `src/(\w+)`", (ROOT / "docs/architecture.md").read_text())
        self.assertCountEqual(order, [folder.name for folder in (ROOT / "src").iterdir()])
        for place, folder in enumerate(order):
            for path in (ROOT / "src" / folder).rglob("*.[ch]"):
                text = path.read_text()
                used = set(re.findall(r'(?m)^#include "(\w+)/', text))
                self.assertLessEqual(used, set(order[: place + 1]), path)
                self.assertTrue(folder == "frontend" or "<clang-c/" not in text, path)
