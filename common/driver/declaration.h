/* Holding a benchmark's declaration to the driver's rules. */
#ifndef COMMON_DRIVER_DECLARATION_H
#define COMMON_DRIVER_DECLARATION_H

#include "common/driver/benchmark.h"

/* Takes its name for messages, and exits if it can't be measured. */
void declaration_check(const struct benchmark *benchmark);

/* The variant that is sampled in turns with this one, or NULL. */
const struct variant *declaration_control(const struct benchmark *benchmark,
                                          const struct variant *variant);

#endif
