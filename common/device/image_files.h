/* LLVM's runtime writes an emulated device's code to a file in /tmp, whatever TMPDIR is, loads it,
 * and never removes it. */
#ifndef COMMON_IMAGE_FILES_H
#define COMMON_IMAGE_FILES_H

/* Removes those that this process has loaded so far. Their code stays in memory. */
void image_files_remove(void);

#endif
