"""The kinds of finding, as `--fail-on` and the JSON name them."""

OF_CHECK = ("unmapped-pointer", "stale-data", "uninitialised", "bad-section")
KINDS = (
    "crash",
    *OF_CHECK,
    "fallback",
    "no-offload",
    "repeated-transfer",
    "pageable",
    "private-memory",
    "stray-context",
    "low-parallelism",
    "growing-memory",
    "launch-bound",
    "host-bound",
    "small-transfers",
    "needless-transfer",
    "shared-gpu",
)
# Emulated devices can't have these.
GPU_ONLY = {"pageable", "private-memory", "low-parallelism", "launch-bound", "shared-gpu"}
NEED_HASHING = ("repeated-transfer", "needless-transfer")
