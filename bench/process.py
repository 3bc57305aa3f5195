"""Runs one child process, and says what it printed and what it cost."""

import fcntl
import os
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path


class Failure(Exception):
    """A command could not start, failed or ran out of time."""


@dataclass(frozen=True)
class Finished:
    stdout: bytes
    stderr: bytes
    seconds: float
    peak_megabytes: float


def run(
    what: str,
    command: Sequence[str],
    timeout: float,
    env: Mapping[str, str] | None = None,
    cwd: Path | None = None,
) -> Finished:
    # Files rather than pipes, because wait4, which gives the peak memory, cannot drain a pipe.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.perf_counter()
        try:
            child = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                env=env,
                cwd=cwd,
                start_new_session=True,
            )
        except OSError as error:
            raise Failure(f"{what}: {command[0]}: {error.strerror}") from error

        def stop() -> None:
            with suppress(ProcessLookupError):
                os.killpg(child.pid, signal.SIGKILL)

        timer = threading.Timer(timeout, stop)
        timer.start()
        try:
            _, status, usage = os.wait4(child.pid, 0)
        except KeyboardInterrupt:
            stop()
            raise
        finally:
            timer.cancel()
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        stdout.seek(0)
        stderr.seek(0)
        finished = Finished(stdout.read(), stderr.read(), seconds, usage.ru_maxrss / 1024)
    if child.returncode and seconds >= timeout:
        raise Failure(f"{what}: still running after {timeout:g} s")
    if child.returncode:
        message = finished.stderr.decode(errors="replace").strip()[:1000]
        raise Failure(f"{what}: exit status {child.returncode}\n{message}".strip())
    return finished


@contextmanager
def holding(lock: Path | None, exclusive: bool) -> Iterator[None]:
    """Takes turns, as flock(1) does, with other users of the machine."""
    if lock is None:
        yield
        return
    with lock.open("a") as file:
        fcntl.flock(file, fcntl.LOCK_EX if exclusive else fcntl.LOCK_SH)
        yield
