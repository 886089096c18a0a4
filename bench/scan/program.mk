# See HAS_DEVICE_SCAN.
scan_WITHOUT = $(if $(and $(DEFAULT_ARCH),$(filter-out gcc nvhpc,$(COMPILER_FAMILY))),bench/scan/variants/plain.c)
scan_CFLAGS = $(if $(DEFAULT_ARCH),-DOFFBENCH_GPU_BUILD)
