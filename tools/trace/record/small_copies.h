/* Notices small copies that follow one another, with no kernel in between. */
#ifndef TRACE_SMALL_COPIES_H
#define TRACE_SMALL_COPIES_H

#include <stdbool.h>
#include <stddef.h>

/* Before each copy of any size, in either direction. It takes the lock itself. */
void small_copies_note(size_t bytes, bool is_sent);

#endif
