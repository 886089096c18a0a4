/* Each block that is mapped, with both its addresses. All of this needs the check's lock.
 *
 * A block is read in the host's aligned words of 8 bytes, so its first and last may be partly
 * outside it. Those bytes read as zero, and are never written.
 */
#ifndef TRACE_MIRRORS_H
#define TRACE_MIRRORS_H

#include <string.h>

#include "tools/trace/check/plan.h"
#include "tools/trace/record/routines.h"

enum { WORD = sizeof(uint64_t) };

struct mirror {
    const struct routines *routines;
    int device;
    char *host, *there;
    size_t bytes;
    struct suspect *suspect;
    unsigned probes;

    size_t sent_bytes; /* by the construct that mapped it */
    bool is_new, is_poisoned, has_pointers;
    int64_t reached_in; /* the last kernel that could use it, by its number */

    uint64_t *base;         /* what both sides last had in common */
    uint64_t *original;     /* what the host would hold if nothing were supplied to it */
    int64_t missed_kernels; /* those that were not looked at, when it last was */
    bool was_supplied;
    int64_t idle_to; /* a site whose `to` copied nothing, since the last kernel */

    size_t padding;               /* the rest of its allocation, if it has that to itself */
    size_t before, after, closed; /* its guards on the device */
    char *guards;                 /* what they were filled with */
    bool has_unread_guards;

    struct mirror *next; /* among those that the kernel can use */
};

/* Takes the place of any that it overlaps. NULL if there is no memory. */
struct mirror *mirror_add(struct mirror mirror);
void mirror_remove(struct mirror *mirror);

struct mirror *mirror_overlapping(int device, const void *host, size_t bytes);

/* By device and address, with NULL after the last. */
struct mirror *mirror_number(size_t index);

static inline size_t word_count(const struct mirror *it) {
    return ((uintptr_t)it->host % WORD + it->bytes + WORD - 1) / WORD;
}

/* The bytes of a word that belong to the block. */
uint64_t edge_mask(const struct mirror *mirror, size_t index);

static inline uint64_t host_word(const struct mirror *it, size_t index) {
    uint64_t word = 0;
    memcpy(&word, it->host - (uintptr_t)it->host % WORD + index * WORD, WORD);
    return index && index + 1 < word_count(it) ? word : word & edge_mask(it, index);
}

void set_host_word(const struct mirror *mirror, size_t index, uint64_t word);

/* Some of a block's words, with room for the device's. One part is in use at a time. */
struct part {
    size_t first, end;
    uint64_t *words; /* from `first` on */
};

struct part part_from(const struct mirror *mirror, size_t first);
bool part_read(const struct mirror *mirror, struct part part);
void part_read_host(const struct mirror *mirror, struct part part);
void part_write(const struct mirror *mirror, struct part part);

#define EACH_PART(part, mirror)                                                                    \
    for (struct part part = part_from(mirror, 0); (part).first < (part).end;                       \
         (part) = part_from(mirror, (part).end))

/* `offset` is from the block's start, and may lie in its guards. */
bool device_read(const struct mirror *mirror, ptrdiff_t offset, void *to, size_t bytes);
void device_write(const struct mirror *mirror, ptrdiff_t offset, const void *from, size_t bytes);

#endif
