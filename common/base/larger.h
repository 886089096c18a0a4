#include "common/base/integers.h"
