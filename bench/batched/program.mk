batched_SOURCES += bench/matmul/libraries/cublas.c
