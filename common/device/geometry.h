/* The numbers for num_teams and thread_limit. */
#ifndef COMMON_GEOMETRY_H
#define COMMON_GEOMETRY_H

#include <stdint.h>

/* The `chosen` number or, where that is 0, what the kernel wants on a GPU. A CPU gets a team of one
 * thread for each core. */
int teams_for(int chosen, int64_t wanted, int device);
int threads_for(int chosen, int wanted, int device);

#endif
