"""What the tests of `loopwright ooc` share: one call, made in memory and on disk."""

import ctypes
import functools
import json
import subprocess
import tempfile

import numpy as np

from harness import ROOT, CommandTest

KERNELS = ROOT / "tests/cases/ooc/kernels.c"
# The run-time takes most of each build, and is as right at -O0.
QUICK = ("--", "-O0")
# The ranks talk through shared memory only.
LOCAL_MPI = {
    "OMPI_MCA_pml": "ob1",
    "OMPI_MCA_btl": "self,vader",
    "OMPI_MCA_rmaps_base_oversubscribe": "1",
    "OMPI_ALLOW_RUN_AS_ROOT": "1",
    "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": "1",
}


def random_array(*shape, dtype=np.float64, order="C"):
    values = np.random.default_rng([*shape, ord(order)]).random(shape)
    scale = 1 if np.issubdtype(dtype, np.floating) else 256
    return np.array(values * scale, dtype=dtype, order=order)


@functools.cache
def library(source):
    with tempfile.TemporaryDirectory() as folder:
        path = f"{folder}/library.so"
        flags = ["-O1", "-ffp-contract=off", "-shared", "-fPIC"]
        subprocess.run(["cc", *flags, source, "-o", path, "-lm"], check=True)
        return ctypes.CDLL(path)


def traffic(report):
    """The table that a run prints, as {row: (predicted, actual)}."""
    rows = (line.rsplit(maxsplit=2) for line in report.splitlines()[1:7])
    return {name: (int(predicted), int(actual)) for name, predicted, actual in rows}


class Call:
    """`arguments` are in the function's order. Arrays in `outputs` get no file."""

    def __init__(self, function, memory, outputs=(), source=KERNELS, **arguments):
        self.function, self.memory, self.source = function, memory, source
        self.outputs, self.arguments = outputs, arguments

    @functools.cached_property
    def expected(self):
        """Each array after the call in memory."""
        arrays, values = {}, []
        for name, value in self.arguments.items():
            if isinstance(value, np.ndarray):
                arrays[name] = np.array(value, order="C")
                values.append(ctypes.c_void_p(arrays[name].ctypes.data))
            else:
                kind = ctypes.c_double if isinstance(value, float) else ctypes.c_long
                values.append(kind(value))
        function = getattr(library(self.source), self.function)
        function.restype = ctypes.c_double
        self.returned = function(*values)
        return arrays

    def words(self, folder):
        """Saves the inputs in `folder`, and returns the command line."""
        words = ["ooc", self.source, "--function", self.function, "--memory", self.memory]
        for name, value in self.arguments.items():
            if not isinstance(value, np.ndarray):
                words.append(f"{name}={value}")
            elif name not in self.outputs:
                np.save(folder / f"{name}.npy", value)
                words.append(f"{name}={name}.npy")
        return words


class OutOfCoreTest(CommandTest):
    def plan(self, call, *options):
        return json.loads(self.loopwright(*call.words(self.folder), "--json", *options).stdout)

    def assert_results(self, call, out="out"):
        """The results have the bits that the call in memory leaves, and the inputs are intact."""
        for name, expected in call.expected.items():
            given, path = call.arguments[name], self.folder / out / f"{name}.npy"
            result = np.load(path) if path.exists() else given
            self.assertEqual((result.shape, result.dtype), (expected.shape, expected.dtype), name)
            self.assertTrue(result.tobytes() == expected.tobytes(), f"`{name}` differs")
            self.assertEqual(result.flags.c_contiguous, given.flags.c_contiguous, name)
            if name not in call.outputs:
                self.assertTrue(np.array_equal(np.load(self.folder / f"{name}.npy"), given))
        self.assertFalse((self.folder / out / ".loopwright").exists())

    def check(self, call, *options, flags=QUICK):
        """Runs the call on disk, compares, and returns what was moved."""
        words = call.words(self.folder)
        done = self.loopwright(*words, "--out", "out", *options, *flags, env=LOCAL_MPI)
        self.assert_results(call)
        return traffic(done.stdout)

    def build(self, call, *options, compiler="cc"):
        """Emits the program and builds it. Returns its path."""
        self.loopwright(*call.words(self.folder), "--out", "out", "--emit", "program.c", *options)
        self.run_program(compiler, "-fopenmp", "program.c", "-o", "program", "-lm")
        return self.folder / "program"
