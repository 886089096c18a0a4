/* The runtimes' own functions, behind the hooks of the same names. */
#ifndef TRACE_ORIGINALS_H
#define TRACE_ORIGINALS_H

#include "tools/trace/record/layout.h"
#include "tools/trace/record/routines.h"

#define HOOK __attribute__((visibility("default")))
#define CALLER __builtin_return_address(0)

/* The loaded file that holds an address, or "". */
const char *file_of(const void *address);

/* A function of that file, or of one that it needs. NULL if they have none. */
void *function_near(const void *address, const char *name);

/* The function that `caller` would have reached without this library. It is found once, into
 * `*kept`. A program that has none could not have run, and is ended. */
void *original_function(void *_Atomic *kept, const char *name, const void *caller);

/* Declares `original`, in a hook for `name`. */
#define FIND_ORIGINAL(name)                                                                        \
    static void *_Atomic kept;                                                                     \
    __typeof__(name) *original = (__typeof__(name) *)original_function(&kept, #name, CALLER)

/* `function` is any of that runtime's own. */
enum runtime runtime_with(const void *function);
const struct routines *routines_of(enum runtime runtime, const void *function);

#endif
