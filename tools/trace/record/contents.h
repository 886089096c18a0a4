/* Fingerprints of what is in memory. Call these without the ledger's lock. */
#ifndef TRACE_CONTENTS_H
#define TRACE_CONTENTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SAMPLES = 256 };

/* The samples are of words from all over a large array, and show how much of it has changed. */
struct contents {
    bool is_known, has_samples;
    uint64_t hash;
    uint8_t samples[SAMPLES];
};

enum likeness { UNKNOWN, DIFFERENT, NEARLY_SAME, SAME };

/* Whether both ends of these bytes of the host's can be read, as far as the system will say. */
bool contents_are_readable(const void *address, size_t bytes);

/* They are not known where the memory can't be read. Equal data gives the same from both. */
struct contents contents_of_host(const void *address, size_t bytes);
struct contents contents_of_device(const void *address, size_t bytes);

enum likeness contents_compare(const struct contents *one, const struct contents *other);

/* Whether this thread is now reading a GPU for that, and whether any thread ever has. */
bool contents_is_fetching(void);
bool contents_has_fetched(void);

#endif
