"""Which compiler a command is, by what it says of itself, and which config suits it."""

import platform
import re
from dataclasses import dataclass
from pathlib import Path

from offbench.toolchains.toolchain import Toolchain

# The first that fits counts, since the vendors' compilers name Clang too.
_MAKERS = {
    "icx": r"Intel\(R\) oneAPI",
    "nvc": r"^nvc ",
    "cray": r"Cray clang",
    "amdclang": r"AMD clang",
    "clang": r"clang version",
    "gcc": r"^\S*gcc\S* \(|\(GCC\)|free software; see the source for copying conditions",
}
_VENDORS_CONFIGS = {"icx": "icx", "nvc": "nvhpc", "cray": "cray", "amdclang": "clang-amdgpu"}


@dataclass(frozen=True)
class Compiler:
    """`maker` is empty for one that is not known, and `line` is the first of its `--version`."""

    maker: str
    line: str
    machine: str

    @property
    def version(self) -> str:
        """Such as `22.0.0git`. What is in brackets is the packager's."""
        numbers = re.search(r" (\d+\.\d+[.\da-z]*)", re.sub(r"\([^)]*\)", "", self.line))
        return numbers[1] if numbers else ""

    @property
    def major(self) -> int:
        return int(self.version.partition(".")[0] or 0)

    @property
    def is_cross(self) -> bool:
        return self.machine.replace("powerpc", "ppc") not in ("", platform.machine())

    def config(self, arch: str) -> str:
        """For the GPUs in `arch`, or for a node with none."""
        if self.maker == "gcc":
            return "gcc-nvptx" if "sm_" in arch and not self.is_cross else "gcc-host"
        if self.maker == "clang":
            on_amd = "clang-amdgpu" if "gfx" in arch else "clang-emulated"
            return "clang-nvptx" if "sm_" in arch else on_amd
        return _VENDORS_CONFIGS.get(self.maker, "")

    def suits(self, family: str) -> bool:
        """Whether it is of a fragment's COMPILER_FAMILY, as far as either is known."""
        own = {"amdclang": "clang", "icx": "intel", "nvc": "nvhpc"}.get(self.maker, self.maker)
        return own == family or not (own and family)


def recognise(toolchain: Toolchain) -> Compiler:
    text = toolchain.says("--version")
    maker = next((name for name, mark in _MAKERS.items() if re.search(mark, text)), "")
    triple = toolchain.says("-dumpmachine") if maker in ("gcc", "clang") else ""
    machine = re.match(r"(\w+)-[\w-]+$", triple)
    return Compiler(maker, text.partition("\n")[0], machine[1] if machine else "")


def amd_arch() -> str:
    """Such as `gfx90a` for this node's AMD GPUs, from the kernel's driver."""
    found = set()
    for node in Path("/sys/class/kfd/kfd/topology/nodes").glob("*/properties"):
        try:
            target = re.search(r"^gfx_target_version ([1-9]\d+)", node.read_text(), re.MULTILINE)
        except OSError:  # A GPU that this job may not use.
            continue
        if target:
            number = int(target[1])  # Major, minor and step, in two decimal digits each.
            found.add(f"gfx{number // 10000}{number // 100 % 100:x}{number % 100:x}")
    return ",".join(sorted(found))
