#include "tools/trace/check/faults.h"

/* In either floating type: a NaN, a huge number and its negative, since a comparison ignores a NaN
 * and a maximum ignores one of the others. As integers, all are far from zero. */
uint64_t poison_word(size_t index) {
    static const uint64_t words[] = {UINT64_C(0x7ff7a5a57fa5a5a5), UINT64_C(0x7e5a5a5a7e5a5a5a),
                                     UINT64_C(0xfe5a5a5afe5a5a5a)};
    return words[index % 3];
}

/* The device can have an attached pointer only where the host has something like an address. */
static bool may_hold_pointers(struct part of_host) {
    uint64_t found = 0;
    for (size_t i = 0; i < of_host.end - of_host.first; i++) {
        found |= of_host.words[i] >> 48 ? 0 : of_host.words[i] >> 12;
    }
    return found;
}

static void overwrite(const struct mirror *mirror, size_t offset, size_t bytes, bool with_poison) {
    const size_t start = (uintptr_t)mirror->host % WORD + offset;
    const size_t end = (start + bytes + WORD - 1) / WORD;
    for (struct part part = part_from(mirror, start / WORD); part.first < end;
         part = part_from(mirror, part.end)) {
        part.end = part.end < end ? part.end : end;
        part_read_host(mirror, part);
        const bool keeps_pointers = may_hold_pointers(part);
        if (keeps_pointers && !part_read(mirror, part)) {
            return;
        }
        for (size_t i = part.first; (keeps_pointers || with_poison) && i < part.end; i++) {
            uint64_t *word = &part.words[i - part.first];
            if (!keeps_pointers || !is_address(mirror, *word)) {
                *word = with_poison ? poison_word(i) : host_word(mirror, i);
            }
        }
        part_write(mirror, part);
    }
}

void send_again(const struct mirror *mirror, size_t offset, size_t bytes) {
    overwrite(mirror, offset, bytes, false);
}

void unset_fill(struct mirror *mirror, int64_t site) {
    mirror->suspect->left_unset = site;
    mirror->is_poisoned = mirror->probes & POISON;
    overwrite(mirror, 0, mirror->bytes, mirror->is_poisoned);
}

void unset_fetched(struct mirror *mirror, size_t offset, size_t bytes, int64_t site) {
    const size_t start = (uintptr_t)mirror->host % WORD + offset, half = WORD / 2;
    int64_t unset = 0;
    for (size_t at = start; mirror->is_poisoned && at + half <= start + bytes; at += half) {
        const uint64_t word = poison_word(at / WORD);
        const bool is_poison = at % half == 0 && memcmp(mirror->host + offset + (at - start),
                                                        (const char *)&word + at % WORD, half) == 0;
        unset += is_poison * (int64_t)half;
    }
    if (unset) {
        mirror->suspect->fetched_unset = site;
        mirror->suspect->unset_bytes = unset;
    }
}
