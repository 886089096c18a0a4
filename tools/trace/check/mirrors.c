#include "tools/trace/check/mirrors.h"

#include <stdlib.h>

#include "tools/trace/record/ledger.h"

enum { PART_WORDS = 1 << 16 }; /* They stay in a core's cache. */

static struct mirror **sorted;
static size_t count, room;

/* Of the first that ends after this address. */
static size_t place_of(int device, const void *host) {
    size_t low = 0, high = count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        const struct mirror *it = sorted[middle];
        const bool is_before = it->device != device
                                   ? it->device < device
                                   : (uintptr_t)it->host + it->bytes <= (uintptr_t)host;
        low = is_before ? middle + 1 : low;
        high = is_before ? high : middle;
    }
    return low;
}

struct mirror *mirror_number(size_t index) {
    return index < count ? sorted[index] : NULL;
}

struct mirror *mirror_overlapping(int device, const void *host, size_t bytes) {
    struct mirror *it = mirror_number(place_of(device, host));
    return it && it->device == device && (uintptr_t)it->host < (uintptr_t)host + bytes ? it : NULL;
}

void mirror_remove(struct mirror *mirror) {
    const size_t at = place_of(mirror->device, mirror->host);
    memmove((void *)(sorted + at), (const void *)(sorted + at + 1),
            (--count - at) * sizeof *sorted);
    free(mirror->base);
    free(mirror->original);
    free(mirror->guards);
    free(mirror);
}

struct mirror *mirror_add(struct mirror mirror) {
    for (struct mirror *old;
         (old = mirror_overlapping(mirror.device, mirror.host, mirror.bytes));) {
        mirror_remove(old);
    }
    if (count == room) {
        void *more = realloc((void *)sorted, (2 * room + 1) * sizeof *sorted);
        room = more ? 2 * room + 1 : room;
        sorted = more ? (struct mirror **)more : sorted;
    }
    struct mirror *it = count < room ? malloc(sizeof *it) : NULL;
    if (it) {
        const size_t at = place_of(mirror.device, mirror.host);
        memmove((void *)(sorted + at + 1), (const void *)(sorted + at),
                (count++ - at) * sizeof *sorted);
        *it = mirror;
        sorted[at] = it;
    }
    return it;
}

/* The block's bytes among these words: where they start in the block, and among the words. */
struct span {
    size_t in_block, in_words, bytes;
};

static struct span span_of(const struct mirror *mirror, size_t first, size_t end) {
    const size_t lead = (uintptr_t)mirror->host % WORD, skipped = first ? 0 : lead;
    const size_t start = first * WORD + skipped - lead;
    const int64_t stop = smaller((int64_t)(end * WORD - lead), (int64_t)mirror->bytes);
    return (struct span){start, skipped, (size_t)stop - start};
}

uint64_t edge_mask(const struct mirror *mirror, size_t index) {
    const struct span span = span_of(mirror, index, index + 1);
    uint64_t mask = 0;
    memset((char *)&mask + span.in_words, 0xff, span.bytes);
    return mask;
}

void set_host_word(const struct mirror *mirror, size_t index, uint64_t word) {
    const struct span span = span_of(mirror, index, index + 1);
    if (span.bytes == WORD) {
        memcpy(mirror->host + span.in_block, &word, WORD);
    } else {
        memcpy(mirror->host + span.in_block, (char *)&word + span.in_words, span.bytes);
    }
}

struct part part_from(const struct mirror *mirror, size_t first) {
    static uint64_t words[PART_WORDS];
    const int64_t end = smaller((int64_t)first + PART_WORDS, (int64_t)word_count(mirror));
    return (struct part){first, (size_t)end, words};
}

bool part_read(const struct mirror *mirror, struct part part) {
    const struct span span = span_of(mirror, part.first, part.end);
    part.words[0] = part.words[part.end - part.first - 1] = 0;
    return device_read(mirror, (ptrdiff_t)span.in_block, (char *)part.words + span.in_words,
                       span.bytes);
}

void part_read_host(const struct mirror *mirror, struct part part) {
    const struct span span = span_of(mirror, part.first, part.end);
    part.words[0] = part.words[part.end - part.first - 1] = 0;
    memcpy((char *)part.words + span.in_words, mirror->host + span.in_block, span.bytes);
}

void part_write(const struct mirror *mirror, struct part part) {
    const struct span span = span_of(mirror, part.first, part.end);
    device_write(mirror, (ptrdiff_t)span.in_block, (char *)part.words + span.in_words, span.bytes);
}

bool device_read(const struct mirror *mirror, ptrdiff_t offset, void *to, size_t bytes) {
    const int host = mirror->routines->device_count();
    return !bytes ||
           !mirror->routines->copy(to, mirror->there + offset, bytes, 0, 0, host, mirror->device);
}

void device_write(const struct mirror *mirror, ptrdiff_t offset, const void *from, size_t bytes) {
    const int host = mirror->routines->device_count();
    if (bytes) {
        mirror->routines->copy(mirror->there + offset, from, bytes, 0, 0, mirror->device, host);
    }
}
