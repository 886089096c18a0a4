/* The blocks of device memory that are live. All of this needs the ledger's lock. */
#ifndef TRACE_BLOCKS_H
#define TRACE_BLOCKS_H

#include "tools/trace/record/contents.h"
#include "tools/trace/record/ledger.h"

enum { DRIVER_SPACE = -1, COPY_SPACE = -2 };

/* What a copy left on a device, or found there. */
struct held {
    const void *host;
    struct contents contents;
    uint64_t host_hash; /* of the host's side then. `contents` may later be read from the device */
    int64_t epoch;      /* in which that was so */
    int64_t sent_in;    /* the start of the target region that sent it, or 0 */
    bool was_fetched, came_back_same, came_back_new;
    bool is_on_host; /* the host still had these contents when a fetch began */
};

struct block {
    int space; /* an OpenMP device, DRIVER_SPACE, or COPY_SPACE less a device */
    uintptr_t start;
    int64_t bytes, pid;
    union {
        struct {                /* of OpenMP's */
            struct site *site;  /* NULL where this is only the host's name for its twin */
            struct block *twin; /* the same block by its other address, or NULL */
            int64_t used_at;    /* the count of rises at its last use */
            bool is_revived;
        };
        struct { /* of the driver's */
            int gpu;
            bool is_stacks;
        };
        struct held held; /* of a copy */
    };
};

/* NULL if it overlaps one that is there, or there is no memory. */
struct block *block_add(const struct ledger *ledger, struct block block);

/* Any that overlaps this one, and the one that holds this address. NULL if there is none. */
struct block *block_overlapping(const struct ledger *ledger, struct block block);
struct block *block_at(const struct ledger *ledger, int space, uintptr_t address);

void block_remove(struct block *block);

#endif
