"""Whether device images suit a GPU and the runtime that must load them.

Both `offbench doctor FILE` and, through probe_record.py, the doctor program give these causes.
"""

from collections.abc import Sequence

from offbench.binaries.images import DeviceImage, Release, dotted, oldest_cubin
from offbench.doctor.causes import Cause, cause

_EXAMPLE_SM = 90
_GCC_ISAS = (80, 75, 70, 53, 35, 30)  # What GCC 12's -misa takes. Each also suits every later GPU.


def offload_flags(family: str, gpus: Sequence[int], *, is_openacc: bool = False) -> str:
    """The flags that build for these GPUs, or for an H100 if none is known."""
    sms = sorted(set(gpus)) or [_EXAMPLE_SM]
    if family == "llvm":
        return f"-fopenmp --offload-arch={','.join(f'sm_{sm}' for sm in sms)}"
    isa = next((isa for isa in _GCC_ISAS if isa <= sms[0]), _GCC_ISAS[-1])
    model = "-fopenacc" if is_openacc else "-fopenmp"
    return f"{model} -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_{isa}"


def of_images(
    name: str, images: Sequence[DeviceImage], gpus: Sequence[int], llvm: Release, flags: str
) -> list[Cause]:
    """The faults of the images in the file `name`. With no GPUs, only those that any would show."""
    for_gpus = [image for image in images if image.kind != "host"]
    if not for_gpus:
        return [cause("EMULATED_ONLY" if images else "NO_DEVICE_IMAGE", name, flags, "")]
    fitting = [image for image in for_gpus if any(map(image.fits, gpus))]
    if not fitting and any(image.kind == "bitcode" for image in for_gpus):
        return [cause("CANNOT_TELL", name, "its device code is compiled only at run time (JIT)")]
    found = [_mismatch(name, for_gpus, gpus, llvm, flags)] if gpus and not fitting else []
    return found + _abi_faults(name, fitting or for_gpus, llvm)


def _mismatch(
    name: str, images: list[DeviceImage], gpus: Sequence[int], llvm: Release, flags: str
) -> Cause:
    built_for = ", ".join(image.arch for image in images)
    present = ", ".join(f"sm_{sm}" for sm in sorted(set(gpus)))
    what = f"{name} has device code for {built_for}, but the GPU is {present}"
    if oldest_cubin(min(gpus)).is_read_by(llvm) is False:
        return cause("ARCH_BEYOND_RUNTIME", what, flags)
    return cause("ARCH_MISMATCH", what, flags, "")


def _abi_faults(name: str, images: list[DeviceImage], llvm: Release) -> list[Cause]:
    """One image that the runtime can read is enough."""
    image = min(images, key=lambda each: (each.abi, -each.sm))
    is_read = image.is_read_by(llvm)
    if is_read is None:
        runtime = f"this release of LLVM {llvm[0]}" if llvm else "its runtime"
        return [cause("CANNOT_TELL", name, f"{runtime} may not read cubin ABI {image.abi}")]
    kind = "ABI_TOO_NEW" if oldest_cubin(image.sm).is_read_by(llvm) else "ABI_BEYOND_RUNTIME"
    return [] if is_read else [cause(kind, name, dotted(llvm), dotted(image.first_reader()))]
