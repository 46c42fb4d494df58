"""A Flink session cluster on loopback: a job manager and task managers, each its own process."""

import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from support.loopback import fetch, reserve_port
from support.paths import BIN
from support.peers.runners import QUICK_JVM, job_server
from support.procfs import children, sockets
from support.waiting import wait_for

JOB_MANAGER = "org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint"
TASK_MANAGER = "org.apache.flink.runtime.taskexecutor.TaskManagerRunner"

CONFIG = {
    **dict.fromkeys(["jobmanager.bind-host", "jobmanager.rpc.address"], "127.0.0.1"),
    **dict.fromkeys(["taskmanager.bind-host", "taskmanager.host"], "127.0.0.1"),
    **dict.fromkeys(["rest.bind-address", "rest.address"], "127.0.0.1"),
    # Without Flink's start scripts, a task manager needs every size spelled out.
    "taskmanager.cpu.cores": 1,
    "taskmanager.memory.task.heap.size": "2g",
    "taskmanager.memory.task.off-heap.size": "256m",
    "taskmanager.memory.framework.heap.size": "128m",
    "taskmanager.memory.framework.off-heap.size": "128m",
    "taskmanager.memory.managed.size": "1g",
    "taskmanager.memory.network.min": "128m",
    "taskmanager.memory.network.max": "128m",
    "taskmanager.memory.jvm-metaspace.size": "256m",
    "taskmanager.memory.jvm-overhead.min": "256m",
    "taskmanager.memory.jvm-overhead.max": "256m",
    "taskmanager.numberOfTaskSlots": 1,
    "heartbeat.interval": "1s",  # two that are refused mark a task manager as lost
    "restart-strategy.type": "fixed-delay",
    "restart-strategy.fixed-delay.attempts": 10,
    "restart-strategy.fixed-delay.delay": "2s",
    "web.refresh-interval": "200ms",
    "metrics.fetcher.update-interval": "200ms",
}


class FlinkCluster:
    def __init__(self, folder, env, programs, has_beam):
        self.folder = folder
        self.task_managers = []
        self._processes = []
        self._env = os.environ | env | {"FLINK_CONF_DIR": str(folder)}
        install = [programs / "joist", "runner", "install", "flink"]
        self.java = subprocess.check_output(install, text=True).strip()
        self.jars = Path(self.java).parent / "jars"
        self._class_path = [] if has_beam else ["-cp", self.jars / "libraries.jar"]
        self.address = f"127.0.0.1:{reserve_port()}"
        self.endpoint = None  # of a job server for it
        own = {
            "rest.port": self.address.split(":")[1],
            "jobmanager.rpc.port": reserve_port(),
            "execution.checkpointing.dir": f"file://{folder}/checkpoints",
        }
        if has_beam:  # then jobs share its compiled classes
            own["classloader.resolve-order"] = "parent-first"
        lines = [f"{key}: {value}\n" for key, value in (CONFIG | own).items()]
        (folder / "config.yaml").write_text("".join(lines))

    def _start(self, main_class):
        flags = ["-Xmx3g", *self._class_path, f"-Djava.io.tmpdir={self.folder}"]
        manager = "org.apache.beam.runners.fnexecution.environment.ProcessManager"
        flags += [f"-Dorg.slf4j.simpleLogger.log.{manager}=debug"]  # keeps what workers print
        with (self.folder / f"flink-{len(self._processes)}.log").open("w") as log:
            process = subprocess.Popen(
                [self.java, *flags, main_class, "--configDir", self.folder],
                cwd=self.folder,
                env=self._env | {"JOIST_BUNDLE_DIR": str(self.folder / "bundles")},
                stdout=log,
                stderr=log,
                process_group=0,
            )
        self._processes.append(process)
        return process

    def start_job_manager(self):
        self._start(JOB_MANAGER)

    def add_task_manager(self):
        self.task_managers.append(self._start(TASK_MANAGER))

    def replace_task_manager(self, process):
        """Kills it with SIGKILL, though not its workers, and starts another."""
        process.kill()
        process.wait()
        self.task_managers.remove(process)
        self.add_task_manager()

    def worker_at(self, port):
        """The id of the PROCESS worker that connects from this port, and its task manager."""
        for manager in self.task_managers:
            for worker in children(manager.pid):
                if port in [each.port for each in sockets(worker)]:
                    return worker, manager
        raise LookupError(f"no worker has port {port}")

    def get(self, path):
        """A resource of the REST API."""
        return fetch("GET", f"http://{self.address}/{path}").json()

    def latest_job(self):
        """Its path in the REST API."""
        jobs = self.get("jobs/overview")["jobs"]
        return "jobs/" + max(jobs, key=lambda job: job["start-time"])["jid"]

    def failures(self):
        """Those that the latest job has recovered from, or ended in."""
        return self.get(f"{self.latest_job()}/exceptions")["exceptionHistory"]["entries"]

    def await_slots(self):
        def are_free():
            with suppress(OSError):
                overview = self.get("overview")
                return overview["slots-available"] == len(self.task_managers)

        wait_for(are_free, explain=self.logs)

    def logs(self):
        return "\n".join(log.read_text()[-3000:] for log in self.folder.glob("flink-*.log"))

    def flags(self):
        """Those that run a pipeline here, with PROCESS workers."""
        flags = ["--job_endpoint", self.endpoint, "--parallelism", str(len(self.task_managers))]
        return [*flags, "--environment_type", "PROCESS"]

    def stop(self):
        for process in self._processes:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()


@contextmanager
def flink_cluster(folder, task_managers=2, env=QUICK_JVM, programs=BIN, has_beam=True):
    """With one slot on each task manager. If it has Beam's classes, it has a job server too."""
    cluster = FlinkCluster(folder, env, programs, has_beam)
    try:
        cluster.start_job_manager()
        for _ in range(task_managers):
            cluster.add_task_manager()
        flags = ["--flink_master", cluster.address]
        with ExitStack() as stack:
            if has_beam:
                server = job_server("flink", *flags, env=env, programs=programs)
                cluster.endpoint = stack.enter_context(server).endpoint
            cluster.await_slots()
            yield cluster
    finally:
        cluster.stop()
