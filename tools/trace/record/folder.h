/* The folder that `offbench trace` reads, and the marks that processes leave there.
 *
 * Once folder_path has been called, these are safe between a vfork and its exec.
 */
#ifndef TRACE_FOLDER_H
#define TRACE_FOLDER_H

#include <stdbool.h>

#define FOLDER_VARIABLE "OFFBENCH_TRACE_FOLDER"

/* "" if there is none. */
const char *folder_path(void);

/* Without one, as under `offbench tune --apply`, the hooks record nothing. */
static inline bool folder_is_given(void) {
    return folder_path()[0];
}

/* A shell or a launcher leaves only this, which shows that the library could be preloaded. */
void folder_mark_loaded(void);

/* This process starts a program, given by its whole path or by a name to look for on PATH. */
void folder_mark_started(const char *program, bool keeps_trace);

/* Some process has no record. This needs no room on the disk. */
void folder_mark_untraced(void);

#endif
