"""What offbench declares of CUPTI, against a toolkit's own headers."""

import os
import re
from pathlib import Path

import pytest
import support

SOURCES = ("common/vendor/cupti_api.c", "tools/trace/hooks/driver_calls.c")
SOURCES += ("tools/trace/hooks/injection.c",)
KERNEL = """registers:registersPerThread start end device:deviceId stream:streamId grid:gridX
    block:blockX static_shared:staticSharedMemory dynamic_shared:dynamicSharedMemory
    correlation:correlationId name"""
COPY = """direction:copyKind source:srcKind destination:dstKind bytes start end device:deviceId
    stream:streamId correlation:correlationId"""
FIELDS = [
    *(("kernel_record", f"CUpti_ActivityKernel{n}", KERNEL) for n in range(4, 10)),
    *(("copy_record", f"CUpti_ActivityMemcpy{n}", COPY) for n in ("", 3, 4, 5)),
    (
        "driver_call",
        "CUpti_CallbackData",
        """has_returned:callbackSite parameters:functionParams result:functionReturnValue
        symbol:symbolName context correlation:correlationId""",
    ),
    ("launch_parameters", "cuLaunchKernel_params", "function:f grid:gridDimX block:blockDimX"),
    ("allocation_parameters", "cuMemAlloc_v2_params", "address:dptr bytes:bytesize"),
    ("allocation_parameters", "cuMemAllocFromPoolAsync_params", "address:dptr bytes:bytesize"),
    ("pitched_parameters", "cuMemAllocPitch_v2_params", "address:dptr pitch:pPitch height:Height"),
    ("range_parameters", "cuMemGetAddressRange_v2_params", "start:pbase bytes:psize address:dptr"),
    ("batch_parameters", "cuMemcpyBatchAsync_params", "to:dsts from:srcs bytes:sizes count"),
    ("copy_parameters", "cuMemcpy_params", "to:dst from:src bytes:ByteCount"),
    ("copy_parameters", "cuMemcpyHtoD_v2_params", "to:dstDevice from:srcHost bytes:ByteCount"),
    ("copy_parameters", "cuMemcpyDtoH_v2_params", "to:dstHost from:srcDevice bytes:ByteCount"),
]
CONSTANTS = {
    "HAS_SUBSCRIBER": "CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED",
    "INVALID_PARAMETER": "CUPTI_ERROR_INVALID_PARAMETER",
    "CUPTI_SERIAL_KERNEL": "CUPTI_ACTIVITY_KIND_KERNEL",
    "CUPTI_KERNEL": "CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL",
    "CUPTI_COPY": "CUPTI_ACTIVITY_KIND_MEMCPY",
    "CUPTI_FLUSH_FORCED": "CUPTI_ACTIVITY_FLAG_FLUSH_FORCED",
    "CUPTI_DRIVER_API": "CUPTI_CB_DOMAIN_DRIVER_API",
    "CUPTI_RESOURCE": "CUPTI_CB_DOMAIN_RESOURCE",
    "CUPTI_LAUNCH_KERNEL": "CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel",
    "CONTEXT_CREATED": "CUPTI_CBID_RESOURCE_CONTEXT_CREATED",
    "CONTEXT_ENDING": "CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING",
    "TO_DEVICE": "CUPTI_ACTIVITY_MEMCPY_KIND_HTOD",
    "TO_HOST": "CUPTI_ACTIVITY_MEMCPY_KIND_DTOH",
    "PAGEABLE": "CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE",
    "LOCAL_BYTES": "CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES",
}
CALLS = {
    "COUNT": "cuDeviceGetCount",
    "OPEN": (
        r"cuCtxCreate_v\d|cuDevicePrimaryCtxRetain|cuModuleLoad(Data|DataEx|FatBinary)?|"
        "cuLibraryLoad(Data|FromFile)|cuLink(Create|AddData|AddFile|Complete)(_v2)?"
    ),
    "WAIT": "cu(Ctx|Event|Stream)Synchronize(_v2|_ptsz)?",
    "LAUNCH": "cuLaunch(Cooperative)?Kernel(_ptsz)?",
    "LAUNCH_EX": "cuLaunchKernelEx(_ptsz)?",
    "ALLOCATE": "cuMemAlloc(_v2|(FromPool)?Async(_ptsz)?)",
    "ALLOCATE_PITCHED": "cuMemAllocPitch_v2",
    "FREE": "cuMemFree_v2",
    "FREE_LATER": "cuMemFreeAsync(_ptsz)?",
    "RANGE": "cuMemGetAddressRange_v2",
    "FILL": r"cuMemset(D2)?D\d+(_v2|Async)(_pt..)?",
    "SEND": "cuMemcpyHtoD_v2",
    "SEND_LATER": "cuMemcpyHtoD(_v2_ptds|Async_v2(_ptsz)?)",
    "FETCH": "cuMemcpyDtoH_v2(_ptds)?",
    "FETCH_LATER": "cuMemcpyDtoHAsync_v2(_ptsz)?",
    "GENERIC": "cuMemcpy(_ptds)?",
    "GENERIC_LATER": "cuMemcpyAsync(_ptsz)?",
    "BATCH": "cuMemcpyBatchAsync(_v2)?(_ptsz)?",
    "OTHER_COPY": (
        "cuMemcpy(DtoD|.toA|Ato.|2D|2DUnaligned|3D)(Async)?_v2(_pt..)?|"
        "cuMemcpy((3D)?Peer(Async)?|3DBatchAsync(_v2)?)(_pt..)?|cuGraphLaunch(_ptsz)?"
    ),
    "RELEASE": "cuCtxDestroy_v2|cuDevicePrimaryCtxRelease(_v2)?",
}


@pytest.fixture
def headers():
    home = Path(os.environ.get("CUDA_HOME", "/usr/local/cuda"))
    for folder in (home / "include", home / "extras" / "CUPTI" / "include"):
        if (folder / "cupti.h").exists():
            return folder, home / "include"
    return pytest.skip(f"{home} has no cupti.h")


def test_fields_and_constants(headers):
    equal = list(CONSTANTS.items())
    for ours, theirs, fields in FIELDS:
        names = (field.split(":") for field in fields.split())
        equal += [
            (f"offsetof(struct {ours}, {n[0]})", f"offsetof({theirs}, {n[-1]})") for n in names
        ]
    lines = ["#include <cupti.h>", *(f'#include "{source}"' for source in SOURCES)]
    lines += [f'_Static_assert((int){a} == (int){b}, "{b}");' for a, b in equal]
    flags = ("-fsyntax-only", "-D_GNU_SOURCE", "-I.", *(f"-I{folder}" for folder in headers))
    done = support.run("gcc", *flags, "-xc", "-", input="\n".join(lines), cwd=support.ROOT)
    assert done.returncode == 0, done.stderr


def test_the_ids_of_the_drivers_calls(headers):
    listed = (headers[0] / "cupti_driver_cbid.h").read_text()
    ids = {name: int(number) for name, number in re.findall(r"_CBID_(\w+)\s*= (\d+)", listed)}
    table = (support.ROOT / SOURCES[1]).read_text()
    ours = {ids["cuLaunchKernel"]: "LAUNCH"}
    for first, last, action in re.findall(r"\[(\d+)(?: \.\.\. (\d+))?\] = (\w+),", table):
        ours |= dict.fromkeys(range(int(first), int(last or first) + 1), action)
    theirs = {
        number: action
        for name, number in ids.items()
        for action, pattern in CALLS.items()
        if re.fullmatch(pattern, name)
    }
    assert {number: ours[number] for number in ours if number < ids["SIZE"]} == theirs
