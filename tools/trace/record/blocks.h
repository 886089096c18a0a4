/* The blocks of device memory that are live. All of this needs the ledger's lock. */
#ifndef TRACE_BLOCKS_H
#define TRACE_BLOCKS_H

#include "tools/trace/record/ledger.h"

enum { DRIVER_SPACE = -1 };

struct block {
    int space; /* an OpenMP device, or DRIVER_SPACE */
    uintptr_t start;
    int64_t bytes;
    struct site *site; /* of OpenMP's */
    int gpu;           /* of the driver's */
    bool is_stacks;
    int64_t pid;
};

/* False if it overlaps one that is there, or there is no memory. */
bool block_add(const struct ledger *ledger, struct block block);

/* The one that holds this address, or NULL. */
struct block *block_at(const struct ledger *ledger, int space, uintptr_t address);
void block_remove(struct block *block);

#endif
