/* The function that variants/other_file.c calls. */
#include "offbench_kernel.h"

BEGIN_DECLARE_TARGET
real from_other_file(real value) {
    return 2 * value + 1;
}
END_DECLARE_TARGET
