/* The files that are loaded. Unlike dladdr, these never wait for a library's constructor. */
#ifndef TRACE_LOADED_FILES_H
#define TRACE_LOADED_FILES_H

#include <stdbool.h>

#include "tools/trace/record/layout.h"

struct file {
    uintptr_t bias;        /* what loading added to its addresses */
    char path[PATH_BYTES]; /* "" for the program itself */
};

bool file_holding(const void *address, struct file *file);
bool is_in_same_file(const void *one, const void *other);
bool is_code(const void *address);

/* How often one was unloaded. After that, an address may belong to another. */
uint64_t files_unloaded(void);

#endif
