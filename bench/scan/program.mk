scan_SOURCES += bench/reduce/variants/standard.c
scan_CFLAGS = $(if $(DEFAULT_ARCH),-DOFFBENCH_GPU_BUILD)
