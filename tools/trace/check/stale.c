/* A word that differs from the base on one side has been changed there. If the program's output is
 * the same when the other side is given each such word at once, no side has read a stale one.
 * Addresses are left alone, since each side has its own.
 */
#include <stdlib.h>
#include <sys/mman.h>

#include "tools/trace/check/faults.h"
#include "tools/trace/record/ledger.h"

static const size_t LARGE_PAGE = 2 << 20;

static struct mirror *released; /* those that the host may yet send as they were first mapped */
static int64_t missed_kernels;

void stale_miss_kernel(void) {
    missed_kernels++;
}

static char *bytes_of(const struct mirror *mirror, uint64_t *words) {
    return (char *)words + (uintptr_t)mirror->host % WORD;
}

static uint64_t *copy_of_host(const struct mirror *mirror) {
    uint64_t *words = calloc(word_count(mirror), WORD);
    if (words) {
        /* In a virtual machine, a fault for each small page takes longer than the copy. */
        const size_t lead = -(uintptr_t)words % LARGE_PAGE;
        if (mirror->bytes > lead + LARGE_PAGE) {
            madvise((char *)words + lead, (mirror->bytes - lead) & -LARGE_PAGE, MADV_HUGEPAGE);
        }
        memcpy(bytes_of(mirror, words), mirror->host, mirror->bytes);
    }
    ledger_lock()->check.lost_suspects |= !words;
    ledger_unlock();
    return words;
}

/* To send data that the host has not changed is a way to reset the device's copy. */
static bool restore(const struct mirror *mirror, const struct mirror *old, size_t offset,
                    size_t bytes) {
    if (!old->original || !old->was_supplied ||
        memcmp(mirror->host + offset, bytes_of(old, old->base) + offset, bytes) != 0) {
        return false;
    }
    memcpy(mirror->host + offset, bytes_of(old, old->original) + offset, bytes);
    send_again(mirror, offset, bytes);
    return true;
}

static void restore_if_mapped_again(struct mirror *mirror) {
    for (struct mirror **link = &released, *old; (old = *link); link = &old->next) {
        if (old->suspect == mirror->suspect && old->host == mirror->host &&
            old->bytes == mirror->bytes) {
            mirror->suspect->was_reset |= restore(mirror, old, 0, mirror->bytes);
            *link = old->next;
            free(old->base);
            free(old->original);
            free(old);
            return;
        }
    }
}

void stale_mapped(struct mirror *mirror, bool is_declared) {
    if (!(mirror->probes & (SUPPLY_DEVICE | SUPPLY_HOST | UNDO_HOST))) {
        return;
    }
    restore_if_mapped_again(mirror);
    mirror->missed_kernels = missed_kernels;
    mirror->base = copy_of_host(mirror);
    mirror->original = mirror->base && mirror->probes & ALLOW_RESETS ? copy_of_host(mirror) : NULL;
    if (mirror->base && is_declared) {
        device_read(mirror, 0, bytes_of(mirror, mirror->base), mirror->bytes);
    }
}

void stale_copied(struct mirror *mirror, size_t offset, size_t bytes, bool is_sent) {
    if (is_sent) {
        restore(mirror, mirror, offset, bytes);
    }
    uint64_t *const copies[] = {mirror->base, mirror->original};
    for (int i = 0; i < 2 && copies[i]; i++) {
        memcpy(bytes_of(mirror, copies[i]) + offset, mirror->host + offset, bytes);
    }
    mirror->was_supplied &= bytes < mirror->bytes;
}

void stale_released(struct mirror *mirror, int64_t site) {
    if (!mirror->was_supplied) {
        return;
    }
    mirror->suspect->dropped = site;
    struct mirror *kept = mirror->original ? malloc(sizeof *kept) : NULL;
    if (kept) {
        *kept = *mirror;
        kept->next = released;
        released = kept;
        mirror->base = mirror->original = NULL;
    }
}

static bool host_has_changed(const struct mirror *mirror, struct part part) {
    const char *words = mirror->host - (uintptr_t)mirror->host % WORD;
    const size_t first = part.first, last = part.end - 1;
    return host_word(mirror, first) != mirror->base[first] ||
           host_word(mirror, last) != mirror->base[last] ||
           (last > first + 1 && memcmp(words + (first + 1) * WORD, mirror->base + first + 1,
                                       (last - first - 1) * WORD) != 0);
}

/* After a kernel that was not looked at, the device's change may be the later one. */
static bool take_from_host(struct mirror *mirror, size_t index, uint64_t *there) {
    const uint64_t here = host_word(mirror, index), base = mirror->base[index];
    if (here == base || is_address(mirror, here) || is_address(mirror, *there) ||
        (mirror->missed_kernels != missed_kernels && *there != base && *there != here)) {
        return false;
    }
    if (mirror->probes & UNDO_HOST && here != *there) {
        set_host_word(mirror, index, base);
        return false;
    }
    const bool is_news = here != *there;
    *there = mirror->base[index] = here;
    if (mirror->original) {
        mirror->original[index] = here;
    }
    return is_news;
}

void stale_before_kernel(struct mirror *mirror, int64_t site) {
    if (!mirror->base || !(mirror->probes & (SUPPLY_DEVICE | UNDO_HOST))) {
        return;
    }
    struct suspect *suspect = mirror->suspect;
    EACH_PART(part, mirror) {
        bool has_news = false;
        if (host_has_changed(mirror, part) && part_read(mirror, part)) {
            for (size_t i = part.first; i < part.end; i++) {
                has_news |= take_from_host(mirror, i, &part.words[i - part.first]);
            }
        }
        if (has_news) {
            part_write(mirror, part);
            suspect->lacked_change = suspect->lacked_change ? suspect->lacked_change : site;
            suspect->idle_to = suspect->idle_to ? suspect->idle_to : mirror->idle_to;
        }
    }
    mirror->idle_to = 0;
}

/* As a rule the host has changed nothing and no word is an address, and all can be copied at once.
 */
static bool give_whole_part(const struct mirror *mirror, struct part part) {
    const size_t count = part.end - part.first;
    uint64_t has_short_word = 0;
    for (size_t i = 0; i < count; i++) {
        has_short_word |= part.words[i] >> 48 ? 0 : part.words[i] >> 32;
    }
    if (has_short_word || count < 3 || host_has_changed(mirror, part)) {
        return false;
    }
    memcpy(mirror->base + part.first, part.words, count * WORD);
    memcpy(mirror->host - (uintptr_t)mirror->host % WORD + (part.first + 1) * WORD, part.words + 1,
           (count - 2) * WORD);
    set_host_word(mirror, part.first, part.words[0]);
    set_host_word(mirror, part.end - 1, part.words[count - 1]);
    return true;
}

static bool give_word(const struct mirror *mirror, size_t index, uint64_t there) {
    const uint64_t base = mirror->base[index], here = host_word(mirror, index);
    if (there == base || (here != base && here != there) || is_address(mirror, there)) {
        return false;
    }
    set_host_word(mirror, index, mirror->base[index] = there);
    return here != there;
}

void stale_after_kernel(struct mirror *mirror, int64_t site) {
    if (!mirror->base || !(mirror->probes & SUPPLY_HOST)) {
        return;
    }
    bool has_news = false;
    EACH_PART(part, mirror) {
        if (!part_read(mirror, part) ||
            memcmp(part.words, mirror->base + part.first, (part.end - part.first) * WORD) == 0) {
            continue;
        }
        const bool is_given = give_whole_part(mirror, part);
        has_news |= is_given;
        for (size_t i = part.first; !is_given && i < part.end; i++) {
            has_news |= give_word(mirror, i, part.words[i - part.first]);
        }
    }
    mirror->missed_kernels = missed_kernels;
    mirror->was_supplied |= has_news;
    mirror->suspect->changed = has_news ? site : mirror->suspect->changed;
}
