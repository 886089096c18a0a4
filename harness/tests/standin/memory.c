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

// As in the real driver, a tool may change the parameters. One of them has the size.
static int allocate_shown(uint32_t id, uint64_t *parameters, void **pointer, const uint64_t *size) {
    const struct shown call = {DRIVER_API, id, .parameters = parameters};
    driver_show(call);
    return driver_returning(call, allocate(pointer, *size, DEVICE));
}

int cuMemAlloc_v2(void **pointer, size_t size) {
    uint64_t parameters[] = {(uintptr_t)pointer, size};
    return allocate_shown(MEM_ALLOC, parameters, pointer, &parameters[1]);
}
ALIAS(cuMemAllocAsync, cuMemAlloc_v2);

int cuMemAllocFromPoolAsync(void **pointer, size_t size) {
    uint64_t parameters[] = {(uintptr_t)pointer, size};
    return allocate_shown(MEM_ALLOC_FROM_POOL, parameters, pointer, &parameters[1]);
}

int cuMemAllocPitch_v2(void **pointer, size_t *pitch, size_t width, size_t height) {
    uint64_t parameters[] = {(uintptr_t)pointer, (uintptr_t)pitch, width, height};
    *pitch = (width + 511) / 512 * 512;
    return allocate_shown(MEM_ALLOC_PITCH, parameters, pointer, &(uint64_t){*pitch * height});
}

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
    const void *parameters[] = {(void *)start, size, pointer};
    const struct shown call = {DRIVER_API, MEM_RANGE, .parameters = (void *)parameters};
    driver_show(call);
    const struct block block = find(pointer);
    if (start) {
        *start = block.start;
    }
    if (size) {
        *size = block.size;
    }
    return driver_returning(call, block.start ? SUCCESS : NOT_FOUND);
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

void driver_write_all(void) {
    pthread_mutex_lock(&lock);
    for (struct block *block = blocks; block; block = block->next) {
        if (block->kind == DEVICE && block->size >= MIB) {
            block->start[block->size / 2]++;
        }
    }
    pthread_mutex_unlock(&lock);
}

// Copies happen at once, so the forms that take a stream ignore it.
int cuMemcpyDtoD_v2(void *to, const void *from, size_t size) {
    memmove(to, from, size);
    return SUCCESS;
}

static bool is_on_gpu(const struct block *block) {
    return block->start && block->kind != PINNED;
}

static int copy_shown(uint32_t id, const void *parameters, struct shown_copy copy) {
    const struct block to = find(copy.to), from = find(copy.from);
    const struct shown call = {DRIVER_API,
                               id,
                               parameters ? parameters : &copy,
                               .bytes_in = is_on_gpu(&to) > is_on_gpu(&from) ? copy.bytes : 0,
                               .bytes_out = is_on_gpu(&to) < is_on_gpu(&from) ? copy.bytes : 0,
                               .is_pinned = to.kind == PINNED || from.kind == PINNED};
    driver_show(call);
    node_wait("STANDIN_STAGING_US");
    return driver_returning(call, cuMemcpyDtoD_v2((void *)copy.to, copy.from, copy.bytes));
}

#define COPY(name, id)                                                                             \
    int name(void *to, const void *from, size_t size) {                                            \
        return copy_shown(id, NULL, (struct shown_copy){to, from, size});                          \
    }

COPY(cuMemcpyHtoD_v2, COPY_IN)
COPY(cuMemcpyHtoDAsync_v2, COPY_IN_LATER)
COPY(cuMemcpyDtoH_v2, COPY_OUT)
COPY(cuMemcpyDtoHAsync_v2, COPY_OUT_LATER)
COPY(cuMemcpy, COPY_ANY)
ALIAS(cuMemcpyAsync, cuMemcpy);

// Only batches of one.
int cuMemcpyBatchAsync_v2(void **to, void **from, const size_t *sizes, size_t count) {
    const uint64_t parameters[] = {(uintptr_t)to, (uintptr_t)from, (uintptr_t)sizes, count};
    return count == 1 ? copy_shown(COPY_BATCH, parameters, (struct shown_copy){*to, *from, *sizes})
                      : INVALID_VALUE;
}

int cuMemcpyDtoDAsync_v2(void *to, const void *from, size_t size) {
    if (driver_context()) {
        node_log("device-copy", driver_gpu(driver_context()->device));
    }
    return cuMemcpyDtoD_v2(to, from, size);
}

int cuMemcpyPeerAsync(void *to, const void *to_context, const void *from, const void *from_context,
                      size_t size) {
    return to_context && from_context
               ? copy_shown(COPY_PEER, NULL, (struct shown_copy){to, from, size})
               : INVALID_CONTEXT;
}
