"""A run of `loopwright ooc` that is killed, or finds the disk full, loses nothing."""

import os
import random
import shutil
import signal
import subprocess
import time

import numpy as np

from harness import LOOPWRIGHT, ROOT
from ooc_harness import KERNELS, LOCAL_MPI, QUICK, Call, OutOfCoreTest, random_array, traffic


def jacobi(memory="40K"):
    a = random_array(40, 100)
    return Call("jacobi", memory, steps=7, n=40, m=100, a=a, b=1 - a)


class Recovery(OutOfCoreTest):
    def setUp(self):
        super().setUp()
        self.run_program("cc", "-shared", "-fPIC", KERNELS.with_name("faults.c"), "-o", "faults.so")
        self.faults = {"LD_PRELOAD": str(self.folder / "faults.so"), **LOCAL_MPI}
        self.out = self.folder / "out"

    def prepare(self, call, *options, **how):
        """Builds a program of several passes that checkpoints after each strip."""
        self.write("costs.json", '{"iteration_seconds": 1e-6, "call_seconds": 1e-3}')
        options = (*options, "--checkpoint", "0", "--costs", "costs.json")
        self.assertGreater(self.plan(call, *options)["stages"][0]["passes"], 2)
        return self.build(call, *options, **how)

    def count_calls(self, program):
        self.run_program(program, env={**self.faults, "COUNT_TO": "count"})
        shutil.rmtree(self.out)
        return int((self.folder / "count").read_text())

    def kill(self, program, call_number):
        env = {**self.faults, "KILL_AT": str(call_number)}
        self.run_program(program, env=env, status=-signal.SIGKILL)

    def test_fifty_kills(self):
        call = jacobi()
        program = self.prepare(call)
        calls = self.count_calls(program)
        # The last calls rename the results and clear the folder.
        moments = random.Random(1).sample(range(1, calls - 20), 30) + list(range(calls - 20, calls))
        resumed = 0
        for moment in moments:
            with self.subTest(moment=moment):
                shutil.rmtree(self.out, ignore_errors=True)
                self.kill(program, moment)
                for result in self.out.glob("*.npy"):
                    self.assertTrue(np.array_equal(np.load(result), call.expected[result.stem]))
                resumed += "resuming" in self.run_program(program, env=self.faults).stderr
                self.assert_results(call)
        self.assertGreater(resumed, 25)

    def test_full_disk_and_a_kill_while_resuming(self):
        call = jacobi()
        program = self.prepare(call)
        calls = self.count_calls(program)
        done = self.run_program(program, env={**self.faults, "FULL_AT": str(calls // 2)}, status=1)
        self.assertIn("No space left on device\nThe same command resumes", done.stderr)
        self.assertEqual(list(self.out.glob("*.npy")), [])
        self.kill(program, calls // 4)
        predicted, actual = traffic(self.run_program(program).stdout)["bytes written"]
        self.assertLess(actual, predicted / 2)
        self.assert_results(call)

    def test_ctrl_c_keeps_only_what_can_be_resumed(self):
        call = jacobi()
        program = self.prepare(call)
        calls = self.count_calls(program)

        def interrupt(moment):
            env = {**self.faults, "INTERRUPT_AT": str(moment)}
            return self.run_program(program, env=env, status=-signal.SIGINT).stderr

        for moment in 1, 4, 7:
            self.assertEqual((interrupt(moment), list(self.out.iterdir())), ("", []))
        self.assertIn("The same command resumes", interrupt(calls // 2))
        self.assertEqual([path.name for path in self.out.iterdir()], [".loopwright"])
        self.assertIn("resuming", self.run_program(program).stderr)
        self.assert_results(call)

    def test_ctrl_c_as_the_command_becomes_the_program(self):
        words = [LOOPWRIGHT, "ooc", KERNELS, "--function", "seidel", "--memory", "1M", "--out"]
        words += [self.out, "steps=1000000", "n=99", "m=99", "a=zeros", *QUICK]
        with subprocess.Popen(words) as run:
            while not self.out.exists():
                self.assertIsNone(run.poll())
                time.sleep(0.0005)
            run.terminate()
        self.assertEqual((run.returncode, list(self.out.iterdir())), (-signal.SIGTERM, []))

    def test_dead_rank_then_fewer_ranks(self):
        call = jacobi()
        program = self.prepare(call, "--ranks", "3", compiler="mpicc")
        env = {**self.faults, "KILL_AT": "100", "FAULTY_RANK": "1"}
        self.run_program("mpirun", "-n", 3, program, env=env, status=128 + signal.SIGKILL)
        done = self.run_program("mpirun", "-n", 2, program, env=LOCAL_MPI)
        self.assertIn("resuming", done.stderr)
        self.assert_results(call)

    def test_changes_are_refused_until_restart(self):
        call = jacobi()
        program = self.prepare(call)
        self.kill(program, self.count_calls(program) // 2)
        os.utime(self.folder / "b.npy")
        self.assertIn("an input has changed", self.run_program(program, status=1).stderr)
        words = [*jacobi(memory="96K").words(self.folder), "--out", "out"]
        self.assertIn("the plan has changed", self.loopwright(*words, *QUICK, status=1).stderr)
        self.loopwright(*words, "--restart", *QUICK)
        self.assert_results(call)

    def test_command_resumes_what_its_program_began(self):
        call = jacobi()
        words = [*call.words(self.folder), "--out", "out", "--checkpoint", "0"]
        self.loopwright(*words, "--emit", "program.c", *QUICK)
        self.run_program("cc", "program.c", "-o", "program")
        self.kill("./program", self.count_calls("./program") // 2)
        self.assertIn("resuming", self.loopwright(*words, *QUICK).stderr)
        self.assert_results(call)

    def test_checkpoint_of_version_0_1_0(self):
        shutil.copytree(ROOT / "tests/released/unfinished-run", self.out / ".loopwright")
        call = Call("warm", "12K", ["a"], steps=3, n=70, m=50, a=np.zeros((70, 50), np.float32))
        words = [*call.words(self.folder), "a=zeros", "--out", "out", *QUICK]
        self.assertRegex(self.loopwright(*words).stderr, r"resuming from the checkpoint at [1-9]")
        self.assert_results(call)

    def test_a_run_of_another_plan_keeps_its_own_program(self):
        call = jacobi()
        program = self.prepare(call)
        words = [*jacobi(memory="96K").words(self.folder), "--out", "out", *QUICK]
        self.kill(program, self.count_calls(program) // 2)
        kept = shutil.copy(program, self.out / ".loopwright/program")
        self.assertIn("Run out/.loopwright/program", self.loopwright(*words, status=1).stderr)
        checkpoint = self.out / ".loopwright/checkpoint"
        whole = checkpoint.read_text()
        for text, cause in (whole[:-2], "damaged"), (whole.replace("pass ", "pass 99"), "outside"):
            checkpoint.write_text(text)
            self.assertIn(cause, self.run_program(kept, status=1).stderr)
        checkpoint.write_text(whole)
        self.assertIn("resuming", self.run_program(kept).stderr)
        self.assert_results(call)
