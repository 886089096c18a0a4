mpi-matmul_MPI = yes
mpi-matmul_SOURCES += $(wildcard bench/matmul/product/*.c bench/matmul/tuned/*.c) \
    bench/matmul/launch.c $(patsubst %,bench/matmul/variants/%.c,blocked host_tuned simd) \
    $(wildcard bench/matmul/variants/tuned*.c)
