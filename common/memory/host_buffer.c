#include "common/memory/host_buffer.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

#include "common/base/allocate.h"
#include "common/base/bytes.h"
#include "common/base/compiler.h"
#include "common/base/text.h"
#include "common/memory/free.h"

/* Values of CUpointer_attribute, CUmemorytype and CUmemAttach_flags. */
enum { POINTER_MEMORY_TYPE = 2, POINTER_IS_MANAGED = 8, MEMORY_TYPE_HOST = 1, ATTACH_GLOBAL = 1 };

/* LLVM's functions are in no header, so they too are looked up by name. */
static const struct source {
    const char *llvm_allocate, *llvm_free, *driver_allocate, *driver_free;
} sources[] = {
    [PINNED] = {"llvm_omp_target_alloc_host", "llvm_omp_target_free_host", "cuMemAllocHost_v2",
                "cuMemFreeHost"},
    [MANAGED] = {"llvm_omp_target_alloc_shared", "llvm_omp_target_free_shared", "cuMemAllocManaged",
                 "cuMemFree_v2"},
};

static int64_t managed_most = 256 * MIB, managed_held;

const char *memory_kind_name(enum memory_kind kind) {
    static const char *const names[] = {[PAGEABLE] = "pageable",
                                        [PINNED] = "pinned",
                                        [PINNED_TRAIT] = "pinned-trait",
                                        [MANAGED] = "managed"};
    return names[kind];
}

/* The driver answers with an error for memory that it does not know. */
static unsigned attribute_of(const char *byte, int attribute) {
    unsigned value = 0;
    const int error = cuda_driver()->PointerGetAttribute(&value, attribute, (uintptr_t)byte);
    return error == CUDA_OK ? value : 0;
}

static enum memory_kind kind_of_byte(const char *byte) {
    if (attribute_of(byte, POINTER_IS_MANAGED)) {
        return MANAGED;
    }
    return attribute_of(byte, POINTER_MEMORY_TYPE) == MEMORY_TYPE_HOST ? PINNED : PAGEABLE;
}

/* The driver's word: PINNED or MANAGED if both ends of the range are, else PAGEABLE. */
static enum memory_kind memory_kind_of(const void *data, size_t bytes,
                                       const struct device *device) {
    if (!device->context) {
        return PAGEABLE;
    }
    cuda_enter(device->context);
    const enum memory_kind first = kind_of_byte(data),
                           last = kind_of_byte((const char *)data + bytes - 1);
    cuda_leave();
    return first == last ? first : PAGEABLE;
}

int64_t managed_limit(void) {
    return managed_most;
}

void managed_set_limit(int64_t bytes) {
    managed_most = bytes;
}

/* Pages that are on the host now still count as free on the GPU, so all that is held comes off. */
/* How much more may be allocated, within the limit and the GPU's free memory. */
static double managed_room(const struct device *device) {
    return fmax(fmin((double)managed_most, gpu_memory_free(device)) - (double)managed_held, 0);
}

#if HAS_ALLOCATOR_TRAITS
static void allocate_with_trait(struct host_buffer *buffer) {
    omp_alloctrait_t traits[] = {{omp_atk_pinned, omp_atv_true},
                                 {omp_atk_fallback, omp_atv_null_fb}};
    buffer->allocator = "omp_alloc with omp_atk_pinned";
    buffer->pool = omp_init_allocator(omp_default_mem_space, COUNT_OF(traits), traits);
    if (buffer->pool != omp_null_allocator) {
        buffer->data = omp_alloc(buffer->bytes, buffer->pool);
    }
}

static void free_with_trait(struct host_buffer *buffer) {
    omp_free(buffer->data, buffer->pool);
    omp_destroy_allocator(buffer->pool);
}
#else /* host_buffer_new refuses that kind */
#define allocate_with_trait(buffer) abort()
#define free_with_trait(buffer) abort()
#endif

static void allocate_from(const struct source *source, struct host_buffer *buffer) {
    void *(*from_llvm)(size_t bytes, int device) = dlsym(RTLD_DEFAULT, source->llvm_allocate);
    buffer->allocator = from_llvm ? source->llvm_allocate : source->driver_allocate;
    if (from_llvm) {
        buffer->data = from_llvm(buffer->bytes, buffer->device);
        return;
    }
    int (*pin)(void **data, size_t bytes) = cuda_symbol(source->driver_allocate);
    int (*manage)(void **data, size_t bytes, unsigned flags) = cuda_symbol(source->driver_allocate);
    cuda_enter(buffer->context);
    if (!pin || (buffer->kind == PINNED ? pin(&buffer->data, buffer->bytes)
                                        : manage(&buffer->data, buffer->bytes, ATTACH_GLOBAL))) {
        buffer->data = NULL;
    }
    cuda_leave();
}

static void free_to(const struct source *source, const struct host_buffer *buffer) {
    void (*to_llvm)(void *data, int device) = dlsym(RTLD_DEFAULT, source->llvm_free);
    if (to_llvm) {
        to_llvm(buffer->data, buffer->device);
        return;
    }
    int (*to_driver)(void *data) = cuda_symbol(source->driver_free);
    cuda_enter(buffer->context);
    cuda_require(to_driver(buffer->data), "freeing a host buffer");
    cuda_leave();
}

static void allocate_and_confirm(struct host_buffer *buffer, const struct device *device) {
    const enum memory_kind wanted = buffer->kind == MANAGED ? MANAGED : PINNED;
    if (buffer->kind == PINNED_TRAIT) {
        allocate_with_trait(buffer);
    } else {
        allocate_from(&sources[wanted], buffer);
    }
    if (!buffer->data) {
        append(buffer->problem, sizeof buffer->problem, "%s refused the request",
               buffer->allocator);
        host_buffer_free(buffer);
        return;
    }
    managed_held += wanted == MANAGED ? (int64_t)buffer->bytes : 0;
    const enum memory_kind found = memory_kind_of(buffer->data, buffer->bytes, device);
    if (found != wanted) {
        append(buffer->problem, sizeof buffer->problem,
               "%s accepted the request, but the driver says that the memory is %s, not %s",
               buffer->allocator, memory_kind_name(found), memory_kind_name(wanted));
        host_buffer_free(buffer);
    }
}

struct host_buffer host_buffer_new(enum memory_kind kind, size_t bytes,
                                   const struct device *device) {
    struct host_buffer buffer = {.kind = kind,
                                 .bytes = bytes,
                                 .device = device->number,
                                 .context = device->context,
                                 .pool = omp_null_allocator};
    if (kind == PAGEABLE) {
        buffer.allocator = "posix_memalign";
        buffer.data = allocate_aligned(bytes, 1);
    } else if (kind == PINNED_TRAIT && !HAS_ALLOCATOR_TRAITS) {
        append(buffer.problem, sizeof buffer.problem, "this compiler has no omp_init_allocator");
    } else if (!device->context) {
        append(buffer.problem, sizeof buffer.problem,
               "needs an NVIDIA GPU, whose driver can confirm that the memory is %s",
               memory_kind_name(kind == MANAGED ? MANAGED : PINNED));
    } else if (kind == MANAGED && (double)bytes > managed_room(device)) {
        append(buffer.problem, sizeof buffer.problem,
               "needs %s of managed memory, but its limit of %s and the GPU's free memory leave %s",
               bytes_text((int64_t)bytes).text, bytes_text(managed_most).text,
               bytes_text((int64_t)managed_room(device)).text);
    } else {
        allocate_and_confirm(&buffer, device);
    }
    return buffer;
}

struct host_buffer host_buffer_for_copies(size_t bytes, const struct device *device) {
    const struct host_buffer pinned = host_buffer_new(PINNED, bytes, device);
    return pinned.data ? pinned : host_buffer_new(PAGEABLE, bytes, device);
}

void host_buffer_free(struct host_buffer *buffer) {
    if (buffer->kind == PAGEABLE) {
        free(buffer->data);
    } else if (buffer->pool != omp_null_allocator) {
        free_with_trait(buffer);
    } else if (buffer->data) {
        free_to(&sources[buffer->kind], buffer);
        managed_held -= buffer->kind == MANAGED ? (int64_t)buffer->bytes : 0;
    }
    buffer->data = NULL;
    buffer->pool = omp_null_allocator;
}
