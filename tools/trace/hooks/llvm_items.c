#include "tools/trace/hooks/llvm_items.h"

#define NOT_CONTIGUOUS INT64_C(0x100000000000) /* Its start is then a table of strides. */

static enum item_kind kind_of(int64_t kind, int64_t bytes) {
    if (kind & (NOT_CONTIGUOUS | LLVM_ATTACH) || bytes < 0) {
        return ITEM_OTHER;
    }
    const bool is_argument = kind & LLVM_ARGUMENT && !(kind & LLVM_POINTER_AND_OBJECT);
    if (kind & LLVM_LITERAL) {
        return is_argument ? ITEM_VALUE : ITEM_OTHER;
    }
    if (!bytes) {
        return is_argument ? ITEM_POINTER : ITEM_OTHER;
    }
    return kind & LLVM_PRIVATE ? ITEM_PRIVATE : ITEM_DATA;
}

static struct item read_item(const void *clauses, size_t index) {
    const struct lists *lists = clauses;
    const int64_t kind = lists->kinds[index];
    return (struct item){
        .kind = kind_of(kind, lists->sizes[index]),
        .start = lists->starts[index],
        .bytes = (size_t)lists->sizes[index],
        .name = lists->names ? lists->names[index] : NULL,
        .to = kind & LLVM_TO,
        .from = kind & LLVM_FROM,
        .always = kind & LLVM_ALWAYS,
        .is_implicit = kind & LLVM_IMPLICIT,
        .needs_present = kind & LLVM_PRESENT,
    };
}

struct items llvm_items(const struct lists *lists, size_t count) {
    return (struct items){lists->starts ? count : 0, lists, read_item};
}
