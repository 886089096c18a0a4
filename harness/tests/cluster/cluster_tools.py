"""Other projects' tools, fetched into the tools folder, where no build looks for them.

To fetch them: PYTHONPATH=harness python3 harness/tests/cluster/cluster_tools.py
"""

from offbench.toolchains import apt, python

PACKAGES = {
    "mpich": ("MPICH", ["mpich", "libmpich-dev"]),
    "slurm": ("Slurm", ["slurmctld", "slurmd", "slurm-client", "libpmix-dev"]),
    "google-benchmark": ("Google Benchmark's tools", ["libbenchmark-tools"]),
}

if __name__ == "__main__":
    for name, (title, packages) in PACKAGES.items():
        apt.unpacked(name, title, packages)
    python.environment_with(["reframe-hpc"])
