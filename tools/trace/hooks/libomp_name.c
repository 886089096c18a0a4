/* libomptarget reaches libomp's OMPT by having libLLVM open "libomp.so". Where libomp is installed
 * as libomp.so.5, as Debian's is, that finds nothing or another copy, and no tool hears of a map.
 */
#include <stdbool.h>
#include <string.h>

#include "tools/trace/hooks/originals.h"

/* llvm::sys::DynamicLibrary::getPermanentLibrary, whose result is a struct of one pointer. */
#define OPEN_LIBRARY                                                                               \
    "_ZN4llvm3sys14DynamicLibrary19getPermanentLibraryEPKcPNSt7__cxx1112basic_stringIcSt11char_"   \
    "traitsIcESaIcEEE"

HOOK void *open_library(const char *name, void *error) __asm__(OPEN_LIBRARY);

/* A process may hold several LLVMs, so each caller gets its own. */
void *open_library(const char *name, void *error) {
    void *_Atomic own = function_near(CALLER, OPEN_LIBRARY);
    __typeof__(open_library) *original = original_function(&own, OPEN_LIBRARY, CALLER);
    const bool is_libomp = name && strcmp(name, "libomp.so") == 0;
    const void *connect = is_libomp ? function_near(CALLER, "ompt_libomp_connect") : NULL;
    return original(connect ? file_of(connect) : name, error);
}
