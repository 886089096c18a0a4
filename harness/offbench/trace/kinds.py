"""The kinds of finding, as `--fail-on` and the JSON name them."""

KINDS = (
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
