matmul_SOURCES += $(wildcard $(patsubst %,bench/matmul/%/*.c,libraries product tuned))
matmul_CFLAGS = $(if $(OPENACC_FLAGS),-DOFFBENCH_OPENACC)
