"""The structs and enums of tools/trace/record/layout.h, which says what each field means.

A test holds every size, offset and value here to that header.
"""

import ctypes
import enum
from typing import Any

MOST_SITES, MOST_KERNELS, MOST_MODULES, MOST_EVENTS = 16384, 8192, 256, 500000
MOST_ARRAYS, MOST_DEVICES, CURVE_POINTS, FORK_KINDS, PHASES = 8192, 32, 128, 3, 4
MOST_SUSPECTS, SHORT_NAME_BYTES, NAME_BYTES, PATH_BYTES = 8192, 96, 512, 4096

_SHORT_NAME = ctypes.c_char * SHORT_NAME_BYTES
_NAME, _PATH = ctypes.c_char * NAME_BYTES, ctypes.c_char * PATH_BYTES


class Construct(enum.IntEnum):
    OUTSIDE, TARGET, DATA, DATA_END, UPDATE, ALLOCATION, MEMCPY = range(7)
    HOST_TEAMS, HOST_PARALLEL, HOST_SERIAL = range(7, 10)


class RuntimeKind(enum.IntEnum):
    NO_RUNTIME, LLVM, GOMP = range(3)


class RegionOutcome(enum.IntEnum):
    ON_DEVICE, IF_CLAUSE, NO_DEVICES, NO_SUCH_DEVICE, NO_KERNEL, NOT_ASKED, NOT_BUILT = range(7)


class Tracing(enum.IntEnum):
    CUDA_UNUSED, CUPTI_FAILED, CUPTI_TRACES = range(3)


class Basis(enum.IntEnum):
    NO_READING, OF_PROCESS, OF_CARD = range(3)


class EventKind(enum.IntEnum):
    HOST_CALL, GPU_KERNEL, COPY_IN, COPY_OUT = range(4)


class Phase(enum.IntEnum):
    HASHING, STARTING, CALLING, WAITING = range(PHASES)


class Sort(enum.IntEnum):
    OF_ARRAY, OF_DECLARED, OF_SECTION, OF_STATIC_SECTION = range(4)
    OF_ARGUMENT, OF_MEMBER, OF_PRIVATE, OF_VALUE = range(4, 8)


class Probe(enum.IntFlag):
    SUPPLY_DEVICE, SUPPLY_HOST, ALLOW_RESETS, UNDO_HOST = 1, 2, 4, 8
    POISON, POISON_GUARDS, TRAP, DECOY = 16, 32, 64, 128


def _numbers(names: str) -> list[tuple[str, Any]]:
    return [(name, ctypes.c_int64) for name in names.split()]


class Phases(ctypes.Structure):
    _fields_ = (
        ("ns", ctypes.c_int64 * PHASES),
        ("open", ctypes.c_int64 * PHASES),
        *_numbers("since is_in_init gap_ns landmark"),
    )


class Gap(ctypes.Structure):
    _fields_ = _numbers("ns longest_ns after")


class Curve(ctypes.Structure):
    _fields_ = (*_numbers("step count now"), ("points", ctypes.c_int64 * CURVE_POINTS))


class Site(ctypes.Structure):
    _fields_ = (
        *_numbers("construct runtime device address module offset"),
        ("source", _NAME),
        *_numbers("calls deferred on_device on_host why_on_host host_ns"),
        *_numbers("open_calls sets_teams sets_threads"),
        *_numbers("has_ompt bytes_in bytes_out transfer_ns"),
        *_numbers("copied_in copied_out copy_ns pageable_bytes pageable_ns sent_bytes sending_ns"),
        *_numbers("repeats repeated_bytes returned_bytes echoed_bytes doubts doubted_bytes"),
        *_numbers("unread_fetches small_copies small_bytes small_ns unnamed_arrays"),
        *_numbers("live_bytes live_blocks peak_bytes peak_blocks"),
        *_numbers("rises first_rise last_rise revived"),
        ("gap", Gap),
    )


class Array(ctypes.Structure):
    _fields_ = (
        *_numbers("site key bytes bytes_in bytes_out"),
        *_numbers("changed_sends patched_sends patched_bytes repeated_bytes"),
        *_numbers("changed_fetches patched_fetches same_fetches needless_bytes"),
        ("name", _SHORT_NAME),
    )


class Kernel(ctypes.Structure):
    _fields_ = (
        *_numbers("hash gpu site launches stack_bytes"),
        *_numbers("timed device_ns longest_ns blocks block_threads registers"),
        ("gap", Gap),
        ("name", _NAME),
    )


class Module(ctypes.Structure):
    _fields_ = (("path", _PATH), ("forks", ctypes.c_int64 * FORK_KINDS))


class TracedDevice(ctypes.Structure):
    _fields_ = (*_numbers("gpu"), ("mapped", Curve))


class Memory(ctypes.Structure):
    _fields_ = _numbers("reserved allocated warp_stacks mapped")


class TracedGpu(ctypes.Structure):
    _fields_ = (
        *_numbers("opened is_open launches multiprocessors resident_threads total_bytes"),
        *_numbers("basis context_bytes"),
        ("name", _NAME),
        ("uuid", _NAME),
        ("now", Memory),
        ("peak", Memory),
        ("held", Curve),
    )


class Card(ctypes.Structure):
    _fields_ = (*_numbers("used_bytes processes"), ("uuid", _SHORT_NAME))


class Event(ctypes.Structure):
    _fields_ = _numbers("kind subject lane start end gpu bytes")


class Mismatch(ctypes.Structure):
    _fields_ = (*_numbers("site call bytes other_site other_bytes offset"), ("name", _SHORT_NAME))


class Suspect(ctypes.Structure):
    _fields_ = (
        *_numbers("key sort site bytes allocated offset holder target"),
        *_numbers("sends fetches fetched_hash unset_bytes is_shared was_reset"),
        *_numbers("first_kernel last_kernel overrun left_unset fetched_unset first_fetch"),
        *_numbers("lacked_change idle_to changed idle_from dropped"),
        ("name", _SHORT_NAME),
    )


class CheckCounts(ctypes.Structure):
    _fields_ = (
        *_numbers("calls has_heap suspect_count lost_suspects"),
        *_numbers("skipped_kernels unguarded_blocks unread_guards"),
    )


class Head(ctypes.Structure):
    """`struct ledger`, up to its lists."""

    _fields_ = (
        *_numbers("pid rank ranks start last has_exited work_start work_end"),
        *_numbers("tracing has_libomp has_other_vendor lost_records overflowed"),
        *_numbers("kernel_calls launches open_calls deferred_calls deferred_gomp_calls"),
        *_numbers("site_count kernel_count module_count event_count lost_events"),
        *_numbers("array_count lost_arrays"),
        ("phases", Phases),
        ("mismatch", Mismatch),
        ("check", CheckCounts),
        ("message", _PATH),
        ("host", _NAME),
        ("cupti_problem", _NAME),
        ("program", _PATH),
        ("devices", TracedDevice * MOST_DEVICES),
        ("gpus", TracedGpu * MOST_DEVICES),
        ("cards", Card * MOST_DEVICES),
    )


class LedgerFile(Head):
    """The whole of `struct ledger`. A file ends after the last entry that is in use."""

    _fields_ = (
        ("modules", Module * MOST_MODULES),
        ("arrays", Array * MOST_ARRAYS),
        ("sites", Site * MOST_SITES),
        ("kernels", Kernel * MOST_KERNELS),
        ("suspects", Suspect * MOST_SUSPECTS),
        ("events", Event * MOST_EVENTS),
    )
