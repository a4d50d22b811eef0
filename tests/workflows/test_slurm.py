"""A real one-node Slurm, started for these tests on the loopback address. docs/cluster.md says how to run them."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest

from tests.training.jobs import SMOKE
from wakebench.commands.main import main
from wakebench.errors import SettingsError
from wakebench.workflows.launcher import Launcher, launch
from wakebench.workflows.simulate import simulate_chips
from wakebench.workflows.sweep import sweep

pytestmark = [pytest.mark.slow, pytest.mark.skipif(not os.environ.get("WAKEBENCH_TEST_SLURM"), reason="not asked for")]

SLURM = "hydra/launcher=submitit_slurm"
CONFIG = """\
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser={user}
SlurmdUser={user}
AuthType=auth/munge
AuthInfo=socket={home}/munge.socket
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0
KillWait=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2
PartitionName=short Nodes=ALL Default=YES State=UP
"""


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def wait_for(condition):
    for _ in range(1200):
        if value := condition():
            return value
        time.sleep(0.1)
    pytest.fail("waited in vain")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


@pytest.fixture(scope="module", autouse=True)
def slurm():
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home.chmod(0o755)  # Munge insists.
        (home / "spool").mkdir()
        (home / "munge.key").touch(0o600)
        (home / "munge.key").write_bytes(os.urandom(128))
        host, ports = socket.gethostname().partition(".")[0], [free_port(), free_port()]
        (home / "slurm.conf").write_text(CONFIG.format(host=host, ports=ports, user=getpass.getuser(), home=home))
        stack.enter_context(pytest.MonkeyPatch.context()).setenv("SLURM_CONF", str(home / "slurm.conf"))

        def start(name, *options):
            program = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
            stack.callback(stack.enter_context(subprocess.Popen([program, *options])).terminate)

        files = {"socket": "socket", "key-file": "key", "pid-file": "pid", "seed-file": "seed"}
        start("munged", "--foreground", *(f"--{option}={home}/munge.{suffix}" for option, suffix in files.items()))
        wait_for((home / "munge.socket").exists)
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_for(lambda: ask("sinfo", "--noheader", "--format=%T") == "idle")
        yield
        wait_for(lambda: not ask("squeue", "--noheader"))


def test_a_sweep_of_two_ranks_is_cancelled_and_then_resumes(tmp_path):
    words = [*SMOKE, "model=retinanet", "seed=0,1", "devices=2", "schedule.iterations=16", "schedule.patience=null"]
    words += ["wandb.mode=disabled", SLURM, "hydra.launcher.cpus_per_task=2", "hydra.launcher.partition=short"]

    def cancel_at_the_first_checkpoint():
        wait_for(lambda: list(tmp_path.glob("*/resume.ckpt")))
        ask("scancel", ask("squeue", "--noheader", "--states=running", "--format=%i"))

    with ThreadPoolExecutor() as pool:
        pool.submit(cancel_at_the_first_checkpoint)
        cancelled, finished = sweep(words, tmp_path)
    assert finished.status == "finished" and "cancelled" in cancelled.error
    assert "cancelled" in (tmp_path / "table.csv").read_text()

    assert [record.status for record in sweep(words, tmp_path)] == ["finished"] * 2
    logs = [path.read_text() for path in tmp_path.glob(".submitit/*/*.err")]
    assert len(logs) == 3 and sum(log.count("resuming from iteration") for log in logs) == 1


def test_scenes_are_searched_in_an_array(tmp_path):
    simulate_chips(tmp_path / "chips", 3, seed=1, size_px=256)
    words = ["predict", str(tmp_path / "chips"), "checkpoint=radon", "threshold=0"]
    assert main([*words, f"out={tmp_path / 'here'}"]) == 0
    assert main([*words, f"out={tmp_path / 'là bas'}", SLURM, "hydra.launcher.array_parallelism=2"]) == 0
    assert len(list(tmp_path.glob("là bas/.submitit/*_[01]/*_result.pkl"))) == 2
    assert (tmp_path / "là bas" / "wakes.csv").read_text() == (tmp_path / "here" / "wakes.csv").read_text()


def test_a_job_that_times_out_is_requeued_as_often_as_allowed(tmp_path):
    limits = ("timeout_min=1", "signal_delay_s=20", "max_num_timeout=1")
    launcher = Launcher.compose(SLURM, *(f"hydra.launcher.{limit}" for limit in limits))

    def hurry():
        """Slurm holds a requeued job back for two minutes."""
        wait_for(lambda: "Requeued" in "".join(map(Path.read_text, tmp_path.glob(".submitit/*/*.out"))))
        job = wait_for(lambda: ask("squeue", "--noheader", "--states=pending", "--format=%i"))
        ask("scontrol", "update", f"JobId={job}", "StartTime=now")

    with ThreadPoolExecutor() as pool:
        pool.submit(hurry)
        [outcome] = launch(launcher, [partial(time.sleep, 600)], tmp_path)
    assert "timed out" in outcome.failure
    assert next(tmp_path.glob(".submitit/*/*.out")).read_text().count("Loading pickle") == 2


def test_a_refusal_by_slurm_is_explained(tmp_path):
    with pytest.raises(SettingsError, match="nvalid partition"):
        list(launch(Launcher.compose(SLURM, "hydra.launcher.partition=none"), [int], tmp_path))
