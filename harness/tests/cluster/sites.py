"""A private one-node cluster: its own network, which is loopback alone, and its own processes."""

import contextlib
import os
import shutil
import subprocess
import time
from dataclasses import dataclass, replace
from pathlib import Path

import pytest
import support

from offbench.toolchains import apt, store

HOST = "node"
GPUS = 4
SECONDS_TO_START = 20
# The resolver gives Slurm no address while 127.0.0.1 is the only one.
_BOOT = f"""
set -e
ip link set lo up
ip address add 127.0.0.2/8 dev lo
hostname {HOST}
mount --bind "$1" /etc/hosts
mount -t tmpfs none /dev/shm
echo ready
read -r until_the_tests_end
"""
_SLURM_CONF = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
AuthType=auth/none
CredType=cred/none
SlurmUser=root
PluginDir={plugins}
PlugStackConfig={folder}/plugstack.conf
StateSaveLocation={folder}
SlurmdSpoolDir={folder}
SlurmctldPidFile={folder}/slurmctld.pid
SlurmdPidFile={folder}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SlurmdParameters=config_overrides
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 Sockets=1 CoresPerSocket=16 ThreadsPerCore=1 Gres=gpu:{gpus}
PartitionName=all Nodes={host} Default=YES
"""


def lacking(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def unpacked(name):
    return store.present(name) or lacking(f"{name} is not unpacked: see cluster_tools.py")


@dataclass(frozen=True)
class Site:
    """The words that enter the node, and what its modules would put in the environment."""

    enter: tuple
    env: dict

    def loading(self, programs, libraries):
        """This site with one more folder of programs, and more folders of libraries."""
        env = dict(self.env)
        for name, folders in ("PATH", [programs]), ("LD_LIBRARY_PATH", libraries):
            env[name] = os.pathsep.join(filter(None, [*map(str, folders), env.get(name)]))
        return replace(self, env=env)

    def command(self, *words, cwd="/"):
        settings = [f"{name}={value}" for name, value in self.env.items()]
        return [*self.enter, "env", f"--chdir={cwd}", *settings, *map(str, words)]

    def run(self, *words, cwd="/"):
        return support.run(*self.command(*words, cwd=cwd))


@contextlib.contextmanager
def private_node(folder, env):
    """Leaving it ends every process in it, daemons included."""
    if os.geteuid() != 0 or not all(map(shutil.which, ("unshare", "nsenter", "ip"))):
        lacking("a private node needs root, unshare, nsenter and ip")
    (folder / "hosts").write_text(f"127.0.0.1 localhost {HOST}\n")
    spaces = ["--net", "--uts", "--ipc", "--pid", "--mount-proc", "--kill-child"]
    command = ["unshare", *spaces, "sh", "-c", _BOOT, "sh", folder / "hosts"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as holder:
        if (said := holder.stdout.readline()) != "ready\n":
            lacking(f"a private node could not be made: {said}")
        pids = f"--pid=/proc/{holder.pid}/ns/pid_for_children"
        enter = ("nsenter", f"--target={holder.pid}", "--net", "--uts", "--ipc", "--mount", pids)
        yield Site(enter, env)


def with_slurm(node, folder):
    """The node as a Slurm cluster that names no MPI plugin. Its GPUs are links to /dev/null."""
    root = unpacked("slurm")
    plugins = next(root.glob("usr/lib/*/slurm-wlm"))
    site = node.loading(root / "usr" / "bin", [plugins, *apt.library_folders(root)])
    site.env["SLURM_CONF"] = str(folder / "slurm.conf")
    settings = _SLURM_CONF.format(host=HOST, plugins=plugins, folder=folder, gpus=GPUS)
    (folder / "slurm.conf").write_text(settings)
    (folder / "gres.conf").write_text(f"Name=gpu File={folder}/gpu[0-{GPUS - 1}]\n")
    for gpu in range(GPUS):
        (folder / f"gpu{gpu}").symlink_to(os.devnull)
    # Slurm loads PMIx from a fixed path, so the node is shown the unpacked libraries there too.
    system = Path("/", plugins.parent.relative_to(root))
    layers = f"lowerdir={system}:{plugins.parent}"
    mounted = node.run("mount", "-t", "overlay", "-o", layers, "none", system)
    if mounted.returncode != 0:
        lacking(f"the node's libraries could not be overlaid: {mounted.stderr}")
    for name in ("slurmctld", "slurmd", "slurmstepd"):  # each acts by the name that it runs under
        (folder / name).symlink_to(root / "usr" / "sbin" / f"{name}-wlm")
    log = folder / "log"
    for daemon in [folder / "slurmctld"], [folder / "slurmd", "-d", folder / "slurmstepd"]:
        site.run("sh", "-c", f'"$@" -D >>"{log}" 2>&1 &', "sh", *daemon)
    deadline = time.monotonic() + SECONDS_TO_START
    while site.run("sinfo", "--noheader", "--format=%T").stdout != "idle\n":
        assert time.monotonic() < deadline, log.read_text()
        time.sleep(0.1)
    return site
