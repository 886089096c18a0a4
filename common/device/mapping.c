#include "common/device/mapping.h"

#include "common/base/compiler.h"

void mapped_begin(void *array, size_t bytes, int device) {
    USED_IN_CLAUSES char *start = array;
#pragma omp target enter data device(device) map(alloc : start[ : bytes])
}

void mapped_send(void *array, size_t bytes, int device) {
    USED_IN_CLAUSES char *start = array;
#pragma omp target update device(device) to(start[ : bytes])
}

void mapped_fetch(void *array, size_t bytes, int device) {
    USED_IN_CLAUSES char *start = array;
#pragma omp target update device(device) from(start[ : bytes])
}

void mapped_end(void *array, size_t bytes, int device) {
    USED_IN_CLAUSES char *start = array;
#pragma omp target exit data device(device) map(release : start[ : bytes])
}
