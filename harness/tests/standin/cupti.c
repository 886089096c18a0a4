// The stand-in libcupti. Every kernel that the stand-in driver launches takes five microseconds.
#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

#include "node.h"

enum { SUCCESS = 0, NO_MORE_RECORDS = 12, NOT_INITIALIZED = 15, HAS_SUBSCRIBER = 39 };
enum { KERNEL = 3, KERNEL_NANOSECONDS = 5000, DRIVER_API = 1, LAUNCH_KERNEL = 307 };

// A CUpti_ActivityKernel and a CUpti_CallbackData, with names for the fields that are filled in.
struct record {
    uint32_t kind;
    uint16_t unused_1, registers;
    uint64_t unused_2, start, end;
    uint32_t unused_3[11], static_shared, dynamic_shared, unused_4[2], correlation;
    uint64_t unused_5;
    const char *name;
    uint64_t unused_6[12];
};

struct call {
    const void *unused_1[2], *parameters, *unused_2[5];
    uint32_t correlation;
};

typedef void call_handler(void *own, int domain, uint32_t id, const struct call *call);
typedef void buffer_giver(uint8_t **buffer, size_t *bytes, size_t *most_records);
typedef void buffer_taker(void *context, uint32_t stream, uint8_t *buffer, size_t bytes,
                          size_t used);

static call_handler *handle_call;
static buffer_giver *give_buffer;
static buffer_taker *take_buffer;
static uint8_t *buffer;
static size_t buffer_bytes, used_bytes;

int cuptiActivityFlushAll(void) {
    if (buffer) {
        take_buffer(NULL, 0, buffer, buffer_bytes, used_bytes);
    }
    buffer = NULL;
    used_bytes = 0;
    return SUCCESS;
}

static void record_launch(const void *function) {
    static uint32_t launches;
    const struct call call = {.parameters = (const void *)&function, .correlation = ++launches};
    handle_call(NULL, DRIVER_API, LAUNCH_KERNEL, &call);
    const struct record record = {.kind = KERNEL,
                                  .registers = 40,
                                  .start = launches,
                                  .end = launches + KERNEL_NANOSECONDS,
                                  .static_shared = 1024,
                                  .dynamic_shared = 512,
                                  .correlation = launches,
                                  .name = "__omp_offloading_standin"};
    if (!buffer || used_bytes + sizeof record > buffer_bytes) {
        size_t most_records = 0;
        cuptiActivityFlushAll();
        give_buffer(&buffer, &buffer_bytes, &most_records);
    }
    memcpy(buffer + used_bytes, &record, sizeof record);
    used_bytes += sizeof record;
}

int cuptiSubscribe(void **subscriber, call_handler *handler) {
    *subscriber = (void *)&handle_call;
    handle_call = handler;
    if (node_setting_is("STANDIN_CUPTI", "is-held")) {
        return HAS_SUBSCRIBER;
    }
    return node_setting_is("STANDIN_CUPTI", "refuses") ? NOT_INITIALIZED : SUCCESS;
}

int cuptiEnableCallback(void) {
    return SUCCESS;
}

int cuptiActivityRegisterCallbacks(buffer_giver *giver, buffer_taker *taker) {
    give_buffer = giver;
    take_buffer = taker;
    return SUCCESS;
}

int cuptiActivityEnable(int kind) {
    void (**on_launch)(const void *) = dlsym(dlopen("libcuda.so.1", RTLD_NOW), "standin_on_launch");
    if (kind == KERNEL && !node_setting_is("STANDIN_CUPTI", "sees-nothing")) {
        *on_launch = record_launch;
    }
    node_log("tracing", 0);
    return SUCCESS;
}

int cuptiActivityGetNextRecord(const uint8_t *records, size_t used, const uint8_t **record) {
    *record = *record ? *record + sizeof(struct record) : records;
    return *record < records + used ? SUCCESS : NO_MORE_RECORDS;
}

int cuptiActivityGetNumDroppedRecords(void *context, uint32_t stream, size_t *count) {
    (void)context, (void)stream;
    *count = node_setting_is("STANDIN_CUPTI", "drops");
    return SUCCESS;
}

int cuptiGetResultString(int error, const char **text) {
    *text = error ? "stand-in CUPTI error" : "CUPTI_SUCCESS";
    return SUCCESS;
}
