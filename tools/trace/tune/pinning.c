#include "tools/trace/tune/pinning.h"

#include <pthread.h>

#include "tools/trace/tune/settings.h"
#include "tools/trace/tune/waiting.h"

enum { LEAST_BYTES = 256 << 10, MOST_PINNED = 256 };
enum { FOR_ALL_CONTEXTS = 1 }; /* CU_MEMHOSTREGISTER_PORTABLE */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pinned {
    const void *address;
    int device;
    cuda_context context;
} pinned[MOST_PINNED];
static int count;
static bool has_ended;

void pinning_add(const struct routines *routines, int device, const void *address, size_t bytes) {
    if (!settings_given()->pins || bytes < LEAST_BYTES || device < 0 ||
        device >= routines->device_count() || routines->is_present(address, device)) {
        return;
    }
    cuda_context context = current_context();
    int (*pin)(const void *, size_t, unsigned) =
        context ? cuda_symbol("cuMemHostRegister_v2") : NULL;
    pthread_mutex_lock(&lock);
    if (pin && !has_ended && count < MOST_PINNED &&
        pin(address, bytes, FOR_ALL_CONTEXTS) == CUDA_OK) {
        pinned[count++] = (struct pinned){address, device, context};
    }
    pthread_mutex_unlock(&lock);
}

static void unpin(struct pinned it) {
    int (*release)(const void *) = cuda_symbol("cuMemHostUnregister");
    if (cuda_driver()->CtxPushCurrent(it.context) == CUDA_OK) {
        release(it.address);
        cuda_driver()->CtxPopCurrent(&it.context);
    }
}

void pinning_review(const struct routines *routines, bool is_deferred) {
    if (!settings_given()->pins) {
        return;
    }
    pthread_mutex_lock(&lock);
    has_ended |= is_deferred;
    for (int i = count; i-- > 0;) {
        if (has_ended || !routines->is_present(pinned[i].address, pinned[i].device)) {
            unpin(pinned[i]);
            pinned[i] = pinned[--count];
        }
    }
    pthread_mutex_unlock(&lock);
}
