"""Whether a user's file holds device code for a GPU, with every kernel that it will ask for."""

from collections.abc import Sequence

from offbench.binaries import compilers
from offbench.binaries.images import Release
from offbench.binaries.kernel_names import listing
from offbench.binaries.offload_code import OffloadCode
from offbench.doctor.causes import Cause, cause
from offbench.doctor.image_checks import of_images, offload_flags

_GCC_HINT = (
    " That needs GCC's offload compiler: on Debian, `sudo apt install gcc-offload-nvptx`."
    " Linking with -fno-lto or -fno-use-linker-plugin loses the device code too."
)


def image_faults(code: OffloadCode, gpus: Sequence[int], llvm: Release) -> list[Cause]:
    name = code.file.path.name
    flags = offload_flags(code.family, gpus, is_openacc=code.is_openacc)
    if code.doubt:
        return [cause("CANNOT_TELL", name, code.doubt)]
    if not code.images and code.kernels.asked:  # Clang asks only for kernels that it compiled.
        return [cause("LINK_LOST_ARCHIVES", name)]
    if not code.images and code.family == "gcc":
        if linker := compilers.linker_that_drops_gcc_code(code.file):
            return [cause("LINKER_DROPPED_IMAGE", name, linker)]
        return [cause("NO_DEVICE_IMAGE", name, flags, _GCC_HINT)]
    return of_images(name, code.images, gpus, llvm, flags)


def kernel_faults(code: OffloadCode, gpus: Sequence[int]) -> list[Cause]:
    """Of a file that has images. For each GPU, LLVM loads one of those that fit, and no other."""
    name, known, flags = code.file.path.name, code.kernels, offload_flags(code.family, gpus)
    if known.unequal:
        return [cause("TABLE_DISCARDED" if known.emptied else "TABLES_DIFFER", name, known.unequal)]
    found = [cause("HOST_ONLY", name, listing(known.host_only), flags)] if known.host_only else []
    absent = {image: known.absent.get(image.span, []) for image in code.images}
    absent = {image: kernels for image, kernels in absent.items() if image.kind != "bitcode"}
    nowhere = [k for k in known.asked if absent and all(k in each for each in absent.values())]
    if nowhere:
        found.append(cause("KERNEL_ABSENT", name, listing(nowhere)))
    for image, kernels in absent.items():
        elsewhere = [kernel for kernel in kernels if kernel not in nowhere]
        if elsewhere and any(map(image.fits, gpus)):
            what = f"{name} has the kernel of {listing(elsewhere)} only for other devices"
            found.append(cause("KERNEL_ELSEWHERE", what, image.arch, flags))
    return found
