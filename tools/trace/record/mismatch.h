/* A list item that a runtime may refuse, noted before it has the chance to end the program. */
#ifndef TRACE_MISMATCH_H
#define TRACE_MISMATCH_H

#include "tools/trace/record/items.h"
#include "tools/trace/record/layout.h"

/* One that is only partly present, or must be present and is not. */
void mismatch_look_for(const struct site *site, struct items items);

#endif
