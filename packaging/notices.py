"""Joins our licence and those of the page's packages. Usage: notices.py OUTPUT"""

import json
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main(output: str) -> None:
    notices = [(ROOT / "LICENSE").read_bytes()]
    lock = json.loads((ROOT / "web/package-lock.json").read_bytes())
    for folder, package in lock["packages"].items():
        if folder and not package.get("dev"):
            name = folder.rpartition("node_modules/")[2]
            heading = f"---- The page of `loopwright view` is made with {name} ----\n".encode()
            for licence in sorted((ROOT / "web" / folder).glob("LICENSE*")):
                notices += [heading, licence.read_bytes()]
    Path(output).write_bytes(b"\n".join(notices))


if __name__ == "__main__":
    main(*sys.argv[1:])
