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
)
GPU_ONLY = {"pageable", "private-memory", "low-parallelism"}  # Emulated devices can't have these.
