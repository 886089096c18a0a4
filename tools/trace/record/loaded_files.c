#include "tools/trace/record/loaded_files.h"

#include <link.h>
#include <stdio.h>

static bool holds(const struct dl_phdr_info *loaded, const void *address, unsigned flags) {
    for (int i = 0; i < loaded->dlpi_phnum; i++) {
        const ElfW(Phdr) *part = &loaded->dlpi_phdr[i];
        if (part->p_type == PT_LOAD && (part->p_flags & flags) == flags &&
            (uintptr_t)address - loaded->dlpi_addr - part->p_vaddr < part->p_memsz) {
            return true;
        }
    }
    return false;
}

struct search {
    const void *address, *other;
    struct file *file;
    bool holds_other;
    unsigned flags; /* that the segment must have */
};

static int try_file(struct dl_phdr_info *loaded, size_t size, void *data) {
    (void)size;
    struct search *search = data;
    if (!holds(loaded, search->address, search->flags)) {
        return false;
    }
    search->holds_other = holds(loaded, search->other, 0);
    if (search->file) {
        search->file->bias = loaded->dlpi_addr;
        snprintf(search->file->path, sizeof search->file->path, "%s", loaded->dlpi_name);
    }
    return true;
}

bool file_holding(const void *address, struct file *file) {
    return dl_iterate_phdr(try_file, &(struct search){address, NULL, file});
}

bool is_in_same_file(const void *one, const void *other) {
    struct search search = {one, other};
    return dl_iterate_phdr(try_file, &search) && search.holds_other;
}

bool is_code(const void *address) {
    return dl_iterate_phdr(try_file, &(struct search){address, .flags = PF_X});
}

static int take_count(struct dl_phdr_info *loaded, size_t size, void *count) {
    (void)size;
    *(uint64_t *)count = loaded->dlpi_subs;
    return true;
}

uint64_t files_unloaded(void) {
    uint64_t count = 0;
    dl_iterate_phdr(take_count, &count);
    return count;
}
