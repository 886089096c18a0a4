"""Whether a file's device images suit a GPU and the runtime that must load them."""

from collections.abc import Sequence

from offbench.binaries import units
from offbench.binaries.images import DeviceImage, Release, dotted, oldest_cubin, rules
from offbench.binaries.kernels import listing
from offbench.binaries.units import Unit
from offbench.doctor.causes import Cause, cause

_GCC_HINT = (
    " That needs GCC's offload compiler: on Debian, `sudo apt install gcc-offload-nvptx`."
    " Linking with -fno-lto or -fno-use-linker-plugin loses the device code too."
)
_EXAMPLE_SM = 90


def offload_flags(family: str, gpus: Sequence[int], *, is_openacc: bool = False) -> str:
    """The flags that build for these GPUs, or for an H100 if none is known."""
    sms = sorted(set(gpus)) or [_EXAMPLE_SM]
    if family == "llvm":
        return f"-fopenmp --offload-arch={','.join(f'sm_{sm}' for sm in sms)}"
    isas = [row[0] for row in rules("GCC_ISA")]
    isa = next((isa for isa in isas if isa <= sms[0]), isas[-1])
    model = "-fopenacc" if is_openacc else "-fopenmp"
    return f"{model} -foffload=nvptx-none -foffload-options=nvptx-none=-misa=sm_{isa}"


def faults(unit: Unit, gpus: Sequence[int], llvm: Release) -> list[Cause]:
    """With no GPUs, only what would go wrong on any."""
    name = unit.file.path.name
    flags = offload_flags(unit.family, gpus, is_openacc=unit.is_openacc)
    if unit.doubt:
        return [cause("CANNOT_TELL", name, unit.doubt)]
    if not unit.images:
        return [_without_images(unit, flags)]
    for_gpus = [image for image in unit.images if image.kind != "host"]
    if not for_gpus:
        return [cause("EMULATED_ONLY", name, flags, "")]
    fitting = [image for image in for_gpus if any(map(image.fits, gpus))]
    if not fitting and any(image.kind == "bitcode" for image in for_gpus):
        return [cause("CANNOT_TELL", name, "its device code is compiled only at run time (JIT)")]
    found = [_mismatch(name, for_gpus, gpus, llvm, flags)] if gpus and not fitting else []
    return found + _abi_faults(name, fitting or for_gpus, llvm)


def kernel_faults(unit: Unit, gpus: Sequence[int]) -> list[Cause]:
    """Of a file that has images. For each GPU, LLVM loads one of those that fit, and no other."""
    name, known, flags = unit.file.path.name, unit.kernels, offload_flags(unit.family, gpus)
    if known.unequal:
        return [cause("TABLE_DISCARDED" if known.emptied else "TABLES_DIFFER", name, known.unequal)]
    found = [cause("HOST_ONLY", name, listing(known.host_only), flags)] if known.host_only else []
    absent = {image: known.absent.get(image.span, []) for image in unit.images}
    absent = {image: places for image, places in absent.items() if image.kind != "bitcode"}
    nowhere = [p for p in known.asked if absent and all(p in each for each in absent.values())]
    if nowhere:
        found.append(cause("KERNEL_ABSENT", name, listing(nowhere)))
    for image, places in absent.items():
        elsewhere = [place for place in places if place not in nowhere]
        if elsewhere and any(map(image.fits, gpus)):
            what = f"{name} has the kernel of {listing(elsewhere)} only for other devices"
            found.append(cause("KERNEL_ELSEWHERE", what, image.arch, flags))
    return found


def _without_images(unit: Unit, flags: str) -> Cause:
    name = unit.file.path.name
    if unit.kernels.asked:  # Clang asks for kernels only where it compiled them.
        return cause("LINK_LOST_ARCHIVES", name)
    if unit.family == "gcc" and (linker := units.linker_that_drops_gcc_code(unit.file)):
        return cause("LINKER_DROPPED_IMAGE", name, linker)
    return cause("NO_DEVICE_IMAGE", name, flags, _GCC_HINT if unit.family == "gcc" else "")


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
