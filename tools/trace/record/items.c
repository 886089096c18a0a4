#include "tools/trace/record/items.h"

size_t item_holding(struct items items, const void *on_host, size_t bytes) {
    size_t found = items.count, least = SIZE_MAX;
    for (size_t i = 0; i < items.count; i++) {
        const struct item item = item_at(items, i);
        const size_t offset = (uintptr_t)on_host - (uintptr_t)item.start;
        const bool is_data = item.kind == ITEM_DATA || item.kind == ITEM_PRIVATE;
        const bool is_better =
            item.bytes < least || (item.bytes == least && item_name_length(item));
        if (is_data && offset < item.bytes && bytes <= item.bytes - offset && is_better) {
            found = i, least = item.bytes;
        }
    }
    return found;
}
