/* The list in which GCC tells libgomp of a region's teams and threads. */
#ifndef TRACE_GOMP_SHAPES_H
#define TRACE_GOMP_SHAPES_H

#include "tools/trace/tune/settings.h"

enum { MOST_ARGUMENTS = 16 };

/* What the region asks for. With no `teams`, that is one team. */
struct shape gomp_shape_asked(void *const *arguments);

/* A list for the wanted shape, in `room`. It is the region's own if that asks for its teams. */
void **gomp_reshaped(void **arguments, struct shape wanted, void *room[MOST_ARGUMENTS]);

#endif
