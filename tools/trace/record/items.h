/* A construct's list items, in one form for both runtimes. */
#ifndef TRACE_ITEMS_H
#define TRACE_ITEMS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum item_kind {
    ITEM_OTHER,   /* the runtime's own, such as a descriptor or a pointer to attach */
    ITEM_DATA,    /* a variable or a section that is mapped */
    ITEM_POINTER, /* a kernel's argument, which is translated if it points to mapped data */
    ITEM_VALUE,   /* a kernel's argument, with its value in `start` */
    ITEM_PRIVATE, /* bytes of which a kernel gets its own copy */
};

struct item {
    enum item_kind kind;
    const char *start;
    size_t bytes;
    const char *name; /* Clang's ";name;file;line;column;;", where it has line tables */
    bool to, from, always, is_implicit, needs_present;
    size_t padding; /* what GCC allocates with it, so as to align it */
};

struct items {
    size_t count;
    const void *clauses; /* the runtime's own form */
    struct item (*read)(const void *clauses, size_t index);
};

static inline struct item item_at(struct items items, size_t index) {
    return items.read(items.clauses, index);
}

/* The index of the smallest that holds these bytes, or else `items.count`. */
size_t item_holding(struct items items, const void *on_host, size_t bytes);

/* Its name starts at `item.name + 1`. The length is 0 if it has none. */
static inline int item_name_length(struct item item) {
    static const char unknown[] = ";unknown;unknown;";
    const bool has_one =
        item.name && item.name[0] == ';' && strncmp(item.name, unknown, sizeof unknown - 1) != 0;
    return has_one ? (int)strcspn(item.name + 1, ";") : 0;
}

#endif
