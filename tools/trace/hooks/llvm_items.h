/* The lists that Clang passes for a construct's clauses. */
#ifndef TRACE_LLVM_ITEMS_H
#define TRACE_LLVM_ITEMS_H

#include "tools/trace/record/items.h"

enum { /* tgt_map_type */
       LLVM_TO = 0x1,
       LLVM_FROM = 0x2,
       LLVM_ALWAYS = 0x4,
       LLVM_POINTER_AND_OBJECT = 0x10,
       LLVM_ARGUMENT = 0x20,
       LLVM_RETURNED = 0x40,
       LLVM_PRIVATE = 0x80,
       LLVM_LITERAL = 0x100,
       LLVM_IMPLICIT = 0x200,
       LLVM_PRESENT = 0x1000,
       LLVM_ATTACH = 0x4000
};

struct lists {
    const char **bases, **starts;
    int64_t *sizes, *kinds;
    const char *const *names;
    void *mappers;
};

struct items llvm_items(const struct lists *lists, size_t count);

#endif
