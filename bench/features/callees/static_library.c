/* The function that variants/static_library.c calls. */
#include "offbench_kernel.h"

BEGIN_DECLARE_TARGET
real from_static_library(real value) {
    return 2 * value + 1;
}
END_DECLARE_TARGET
