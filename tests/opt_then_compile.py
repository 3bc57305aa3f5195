"""A compiler that puts each C file through `loopwright opt` first, as a person might.

usage: opt_then_compile.py LOOPWRIGHT COMPILER ARGUMENT...

`opt` is told only where the headers are and what the build defines: its output must be right
however it is then built.
"""

import os
import subprocess
import sys

tool, compiler, *words = sys.argv[1:]
told = [
    word
    for before, word in zip(["", *words], words)
    if word.startswith(("-I", "-D", "-isystem", "-fno-builtin-")) or before == "-isystem"
]
for index, word in enumerate(words):
    if word.endswith(".c"):
        words[index] = f"optimized_{word}"
        command = [tool, "opt", word, "-o", words[index], "--", *told]
        subprocess.run(command, check=True, env={**os.environ, "CC": compiler})
sources = [word for word in words if word.endswith(".c")]
if "-c" in words and "-o" not in words:
    words += ["-o", sources[0].removeprefix("optimized_").replace(".c", ".o")]
sys.exit(subprocess.run([compiler, *words]).returncode)
