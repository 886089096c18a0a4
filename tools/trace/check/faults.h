/* The parts of the check, one for each kind of fault. check.c calls them with its lock held.
 *
 * A `site` is the ledger's index of the construct that is under way.
 */
#ifndef TRACE_FAULTS_H
#define TRACE_FAULTS_H

#include "tools/trace/check/check.h"
#include "tools/trace/check/mirrors.h"

/* unset.c: what `alloc` and `from` leave unset gets the host's contents, or else poison. */
uint64_t poison_word(size_t index);
void unset_fill(struct mirror *mirror, int64_t site);
void unset_fetched(struct mirror *mirror, size_t offset, size_t bytes, int64_t site);
/* Copies those bytes to the device, apart from pointers that the runtime has attached. */
void send_again(const struct mirror *mirror, size_t offset, size_t bytes);

/* stale.c: each side is supplied with what the other has changed. */
void stale_mapped(struct mirror *mirror, bool is_declared);
void stale_copied(struct mirror *mirror, size_t offset, size_t bytes, bool is_sent);
void stale_released(struct mirror *mirror, int64_t site);
void stale_before_kernel(struct mirror *mirror, int64_t site);
void stale_after_kernel(struct mirror *mirror, int64_t site);
void stale_miss_kernel(void);

/* sections.c: a section must fit its allocation, and a kernel must stay between its guards. */
void section_compare(const struct checked_call *call, size_t index);
void guards_fill(struct mirror *mirror);
void guards_expect_writes(struct mirror *mirror);
void guards_read(struct mirror *mirror);
/* In between, an access to an emulated device's closed pages is noted before it ends the program.
 */
void guards_watch(int64_t site);
void guards_stop_watching(void);
/* For a block that this thread's construct maps. check.c answers these. */
bool check_is_mapping(void);
bool check_wants_guards(size_t bytes);

/* pointers.c: a pointer to the host's memory is replaced by one that traps, or by a decoy. */
bool is_near_memory(const void *known, uint64_t word);
bool pointers_are_in(const struct mirror *mirror);
void pointers_in_argument(const struct checked_call *call, size_t index, const char **replaced);
void pointers_replace(const struct mirror *mirror, const struct checked_call *call);
void pointers_restore(const struct mirror *reached);

/* Whether a word looks like an address on the host or the device. Few numbers do. */
static inline bool is_address(const struct mirror *mirror, uint64_t word) {
    return word >> 32 && !(word >> 48) && is_near_memory(mirror->there, word);
}

#endif
