"""Writes the man page from the program's own --help. Usage: manual.py PROGRAM OUTPUT.gz"""

import gzip
import re
import subprocess
import sys
from pathlib import Path

OPTION = re.compile(r"^  (-\w, |    )(--[\w-]+)(?: ('[^']*'|\S+))? +(\S.*)$", re.MULTILINE)

HEAD = r""".TH LOOPWRIGHT 1 "" "{version}" "User Commands"
.nh
.ad l
.SH NAME
loopwright \- make the loops of a C program faster and keep their results
.SH SYNOPSIS
.B loopwright
.IR COMMAND " [" ARGUMENT ...]
.br
.B loopwright
.BR \-\-help " | " \-\-version
.SH DESCRIPTION
Loopwright rewrites the loops of a C file as C that computes the same bits on all cores.
Build the output with
.BR "\-O3 \-march=native \-fopenmp \-ffp\-contract=off" .
.PP
Everything after
.B \-\-
goes to the C compiler.
Data goes to standard output, and messages to standard error.
.SH COMMANDS
"""

TAIL = r""".SH EXIT STATUS
0 when done; 1 for bad input, an illegal step or a failed comparison; 2 for bad usage.
.B loopwright cc
ends with the compiler's status.
.SH ENVIRONMENT
.TP
.B CC
The C compiler, unless \fB\-\-cc\fR names one.
.TP
.BR MPICC ", " MPIRUN
The MPI compiler and launcher for \fBooc \-\-ranks\fR.
.TP
.B OMP_NUM_THREADS
How many threads optimized programs use.
.TP
.B TMPDIR
Where programs are built.
.SH FILES
These are under the installation's prefix, such as \fI/usr\fR or \fI/usr/local\fR.
.TP
.I share/loopwright/docs
The full manual.
.TP
.I share/loopwright/examples
Programs to try the commands on.
.SH SEE ALSO
.BR gcc (1),
.BR clang (1)
"""


def ask(program: str, *words: str) -> str:
    return subprocess.run([program, *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def escape(text: str) -> str:
    """Hyphens and quotes stay ASCII, so that commands can be pasted."""
    for plain, escaped in [("\\", r"\e"), ("-", r"\-"), ("'", r"\(aq"), ('"', r"\(dq")]:
        text = text.replace(plain, escaped)
    return r"\&" + text


def section(name: str, help_text: str) -> str:
    usage, purpose, *_, example = help_text.strip().split("\n\n")
    lines = [f".SS {name}", rf"\fB{escape(usage.removeprefix('Usage: '))}\fR"]
    lines += [".PP", escape(purpose)]
    for letter, option, value, meaning in OPTION.findall(help_text):
        names = escape(letter.lstrip() + option)
        lines += [".TP", rf"\fB{names}\fR \fI{escape(value)}\fR", escape(meaning) + "."]
    lines += [".PP", "Example:", ".RS", escape(example.splitlines()[-1].strip()), ".RE"]
    return "\n".join(lines) + "\n"


def main(program: str, output: str) -> None:
    names = re.findall(r"^  (\w+) ", ask(program, "--help"), re.MULTILINE)
    page = HEAD.format(version=ask(program, "--version").splitlines()[0])
    page += "".join(section(name, ask(program, name, "--help")) for name in names) + TAIL
    Path(output).write_bytes(gzip.compress(page.encode(), mtime=0))


if __name__ == "__main__":
    main(*sys.argv[1:])
