#include "tools/trace/record/contents.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

#include "common/base/integers.h"
#include "common/vendor/cuda.h"
#include "tools/trace/record/hash.h"
#include "tools/trace/record/ledger.h"

enum { PART_BYTES = 4 << 20, LEAST_SAMPLED_BYTES = 64 << 10, FEW_SAMPLES = SAMPLES / 32 };

static _Thread_local bool is_fetching;
static _Atomic bool has_fetched;

/* 0 if this process can read both ends, EFAULT if it can't, or why the system would not say. */
static int obstacle(const char *address, size_t bytes) {
    char ends[2];
    const struct iovec to = {ends, sizeof ends};
    const struct iovec from[] = {{(void *)address, 1}, {(void *)(address + bytes - 1), 1}};
    const ssize_t count = process_vm_readv(getpid(), &to, 1, from, 2, 0);
    return count < 0 ? errno : count == sizeof ends ? 0 : EFAULT;
}

bool contents_are_readable(const void *address, size_t bytes) {
    return obstacle(address, bytes) != EFAULT;
}

static size_t part_of(size_t bytes) {
    return (size_t)smaller((int64_t)bytes, PART_BYTES);
}

/* A sample is a word from each equal stretch, at a place that no stride of the program's follows.
 */
static void add_part(struct contents *contents, const char *part, size_t at, size_t bytes) {
    const size_t length = part_of(bytes - at), stretch = bytes / sizeof(uint64_t) / SAMPLES;
    contents->hash = hash_step(contents->hash, hash_of(part, length));
    contents->has_samples = bytes >= LEAST_SAMPLED_BYTES;
    for (size_t i = 0; contents->has_samples && i < SAMPLES; i++) {
        const size_t offset = (i * stretch + hash_step(1, i) % stretch) * sizeof(uint64_t);
        if (offset - at < length) {
            contents->samples[i] = (uint8_t)(hash_of(part + offset - at, sizeof(uint64_t)) >> 56);
        }
    }
}

struct contents contents_of_host(const void *address, size_t bytes) {
    struct contents contents = {contents_are_readable(address, bytes)};
    for (size_t at = 0; contents.is_known && at < bytes; at += PART_BYTES) {
        add_part(&contents, (const char *)address + at, at, bytes);
    }
    return contents;
}

static struct contents of_gpu(const char *address, size_t bytes) {
    int (*fetch)(void *to, const void *from, size_t bytes) = cuda_symbol("cuMemcpyDtoH_v2");
    char *part = malloc(part_of(bytes));
    struct contents contents = {fetch && part};
    is_fetching = has_fetched = true;
    for (size_t at = 0; contents.is_known && at < bytes; at += PART_BYTES) {
        contents.is_known = fetch(part, address + at, part_of(bytes - at)) == CUDA_OK;
        if (contents.is_known) {
            add_part(&contents, part, at, bytes);
        }
    }
    is_fetching = false;
    free(part);
    return contents;
}

/* An emulated device's memory is the host's. The driver is asked only if the program started it. */
struct contents contents_of_device(const void *address, size_t bytes) {
    const bool has_cuda = ledger_lock()->tracing != CUDA_UNUSED;
    ledger_unlock();
    int ordinal = 0;
    cuda_context context = NULL;
    if (!has_cuda || !cuda_owner(address, &ordinal, &context)) {
        return obstacle(address, bytes) ? (struct contents){0} : contents_of_host(address, bytes);
    }
    if (!context || cuda_driver()->CtxPushCurrent(context) != CUDA_OK) {
        return (struct contents){0};
    }
    const struct contents contents = of_gpu(address, bytes);
    cuda_driver()->CtxPopCurrent(&context);
    return contents;
}

enum likeness contents_compare(const struct contents *one, const struct contents *other) {
    if (!one->is_known || !other->is_known) {
        return UNKNOWN;
    }
    int changed = 0;
    for (int i = 0; i < SAMPLES; i++) {
        changed += one->samples[i] != other->samples[i];
    }
    if (one->hash == other->hash) {
        return SAME;
    }
    return one->has_samples && changed <= FEW_SAMPLES ? NEARLY_SAME : DIFFERENT;
}

bool contents_is_fetching(void) {
    return is_fetching;
}

bool contents_has_fetched(void) {
    return has_fetched;
}
