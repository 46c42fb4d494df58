"""Streaming jobs in the background."""

import signal
import subprocess

from support.paths import BIN
from support.procfs import catches
from support.waiting import PATIENCE, wait_for
from support.yaml_steps import pipeline_of


class Job:
    """A command of `joist` in `folder`, with its checkpoints there. Each start runs it again."""

    def __init__(self, folder, *words, program=BIN / "joist"):
        self.folder = folder
        self.command = [program, *map(str, words), "--checkpoint_dir", "checkpoints"]
        self.process = None

    @classmethod
    def of_yaml(cls, folder, *transforms, kind="chain"):
        (folder / "job.yaml").write_text(pipeline_of(*transforms, kind=kind))
        return cls(folder, "run", "job.yaml")

    def __enter__(self):
        return self

    def __exit__(self, *_):
        if self.process:
            self.kill()

    def start(self, *flags):
        with (self.folder / "job.log").open("w") as log:
            self.process = subprocess.Popen(
                [*self.command, *flags], cwd=self.folder, stdout=log, stderr=log
            )
        return self

    def log(self):
        """What the latest start has printed."""
        return (self.folder / "job.log").read_text()

    def wait_until(self, condition):
        """Fails as soon as the job ends."""

        def holds():
            assert self.process.poll() is None, self.log()
            return condition()

        return wait_for(holds, explain=self.log)

    def wait(self, status=0):
        assert self.process.wait(timeout=PATIENCE) == status, self.log()
        return self.log()

    def kill(self):
        self.process.kill()
        self.process.wait()

    def stop(self):
        self.process.terminate()
        return self.wait()

    def drain(self):
        """Until a job that has just started catches the signal, the signal would kill it."""
        self.wait_until(lambda: catches(self.process.pid, signal.SIGUSR1))
        self.process.send_signal(signal.SIGUSR1)
        return self.wait()
