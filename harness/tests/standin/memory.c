// Device memory, which is host memory charged to a GPU, and what the driver knows of a pointer.
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "driver.h"
#include "node.h"

enum kind { DEVICE, GLOBAL, MANAGED, PINNED };

// CUpointer_attribute and CUmemorytype.
enum { CONTEXT = 1, MEMORY_TYPE = 2, IS_MANAGED = 8, ORDINAL = 9, START = 11, SIZE = 12 };
enum { TYPE_HOST = 1, TYPE_DEVICE = 2 };

struct block {
    char *start;
    size_t size;
    enum kind kind;
    struct context *context;
    struct block *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct block *blocks;

// The real driver hands out device memory in pages of 2 MiB.
static int64_t charged_bytes(size_t size, enum kind kind) {
    const size_t page = (size_t)2 * MIB;
    return kind == DEVICE ? (int64_t)((size + page - 1) / page * page) : 0;
}

static int allocate(void **pointer, size_t size, enum kind kind) {
    struct context *context = driver_context();
    if (!context || size == 0) {
        return context ? INVALID_VALUE : INVALID_CONTEXT;
    }
    const int gpu = driver_gpu(context->device);
    struct block *block = malloc(sizeof *block);
    if (!block || charged_bytes(size, kind) > node_free_bytes(gpu) ||
        !(*pointer = calloc(1, size))) {
        free(block);
        return OUT_OF_MEMORY;
    }
    node_charge(gpu, charged_bytes(size, kind));
    if (kind != GLOBAL) {
        node_log("allocation", gpu);
    }
    pthread_mutex_lock(&lock);
    *block = (struct block){*pointer, size, kind, context, blocks};
    blocks = block;
    pthread_mutex_unlock(&lock);
    return SUCCESS;
}

// The link to the block that holds `pointer`, or the link that ends the list. Needs the lock.
static struct block **link_to(const char *pointer) {
    struct block **link = &blocks;
    while (*link && (uintptr_t)pointer - (uintptr_t)(*link)->start >= (*link)->size) {
        link = &(*link)->next;
    }
    return link;
}

// A copy of the block that holds `pointer`, or one with no start.
static struct block find(const void *pointer) {
    pthread_mutex_lock(&lock);
    const struct block *block = *link_to(pointer);
    const struct block copy = block ? *block : (struct block){0};
    pthread_mutex_unlock(&lock);
    return copy;
}

int driver_allocate_global(void **pointer, size_t size) {
    return allocate(pointer, size, GLOBAL);
}

int cuMemAlloc_v2(void **pointer, size_t size) {
    const uint64_t parameters[] = {(uintptr_t)pointer, size};
    const struct shown call = {DRIVER_API, MEM_ALLOC, .parameters = parameters};
    driver_show(call);
    return driver_returning(call, allocate(pointer, size, DEVICE));
}
ALIAS(cuMemAllocAsync, cuMemAlloc_v2);

int cuMemAllocManaged(void **pointer, size_t size) {
    return allocate(pointer, size, MANAGED);
}

int cuMemAllocHost_v2(void **pointer, size_t size) {
    return allocate(pointer, size, PINNED);
}
ALIAS(cuMemHostAlloc, cuMemAllocHost_v2);

int cuMemFree_v2(void *pointer) {
    driver_show((struct shown){DRIVER_API, MEM_FREE, .parameters = (void *)&pointer});
    pthread_mutex_lock(&lock);
    struct block **link = link_to(pointer);
    struct block *block = *link;
    if (block) {
        *link = block->next;
        node_charge(driver_gpu(block->context->device), -charged_bytes(block->size, block->kind));
        free(block->start);
    }
    pthread_mutex_unlock(&lock);
    const int error = block || !pointer ? SUCCESS : INVALID_VALUE;
    free(block);
    return error;
}
ALIAS(cuMemFreeAsync, cuMemFree_v2);
ALIAS(cuMemFreeHost, cuMemFree_v2);

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes) {
    if (!driver_context()) {
        return INVALID_CONTEXT;
    }
    const int gpu = driver_gpu(driver_context()->device);
    *free_bytes = (size_t)node_free_bytes(gpu);
    *total_bytes = (size_t)node_gpu(gpu)->memory_bytes;
    return SUCCESS;
}

int cuMemGetAddressRange_v2(void **start, size_t *size, const void *pointer) {
    const struct block block = find(pointer);
    if (start) {
        *start = block.start;
    }
    if (size) {
        *size = block.size;
    }
    return block.start ? SUCCESS : NOT_FOUND;
}

static int describe(const struct block *block, int attribute, void *value) {
    const int type = block->kind == PINNED ? TYPE_HOST : TYPE_DEVICE;
    switch (attribute) {
    case CONTEXT:
        *(struct context **)value = block->context;
        return SUCCESS;
    case MEMORY_TYPE:
        *(int *)value = block->start ? type : 0;
        return SUCCESS;
    case IS_MANAGED:
        *(int *)value = block->kind == MANAGED;
        return SUCCESS;
    case ORDINAL:
        *(int *)value = block->start ? block->context->device : -2;
        return SUCCESS;
    case START:
        *(char **)value = block->start;
        return SUCCESS;
    case SIZE:
        *(size_t *)value = block->size;
        return SUCCESS;
    default:
        return INVALID_VALUE;
    }
}

int cuPointerGetAttribute(void *value, int attribute, const void *pointer) {
    const struct block block = find(pointer);
    const bool owns = block.start && !node_setting_is("STANDIN_OWNER", "unknown");
    const int error = owns ? describe(&block, attribute, value) : INVALID_VALUE;
    return driver_check(0) ? driver_check(0) : error;
}

// Unlike the singular call, this one answers with empty values for memory that CUDA doesn't know.
int cuPointerGetAttributes(unsigned count, const int *attributes, void **values,
                           const void *pointer) {
    const struct block block = find(pointer);
    int error = driver_check(0);
    for (unsigned i = 0; i < count && !error; i++) {
        error = describe(&block, attributes[i], values[i]);
    }
    return error;
}

// Copies happen at once, so the forms that take a stream ignore it.
int cuMemcpy(void *to, const void *from, size_t size) {
    memmove(to, from, size);
    return SUCCESS;
}
ALIAS(cuMemcpyAsync, cuMemcpy);
ALIAS(cuMemcpyDtoD_v2, cuMemcpy);

static int copy_shown(uint32_t id, void *to, const void *from, size_t size) {
    const struct shown_copy parameters = {to, from, size};
    const bool is_pinned = find(id == COPY_IN ? from : to).kind == PINNED;
    const struct shown call = {DRIVER_API, id, &parameters, .is_pinned = is_pinned};
    driver_show(call);
    return driver_returning(call, cuMemcpy(to, from, size));
}

int cuMemcpyHtoD_v2(void *to, const void *from, size_t size) {
    return copy_shown(COPY_IN, to, from, size);
}
ALIAS(cuMemcpyHtoDAsync_v2, cuMemcpyHtoD_v2);

int cuMemcpyDtoH_v2(void *to, const void *from, size_t size) {
    return copy_shown(COPY_OUT, to, from, size);
}

int cuMemcpyDtoHAsync_v2(void *to, const void *from, size_t size) {
    return copy_shown(COPY_OUT_LATER, to, from, size);
}

int cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t size) {
    if (driver_context()) {
        node_log("device-copy", driver_gpu(driver_context()->device));
    }
    return cuMemcpy(to, from, size);
}

int cuMemcpyPeerAsync(void *to, const void *to_context, const void *from, const void *from_context,
                      size_t size) {
    return to_context && from_context ? cuMemcpy(to, from, size) : INVALID_CONTEXT;
}
