// Modules load and kernels launch, but no kernel runs: its outputs stay as they were.
#define _GNU_SOURCE
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "driver.h"
#include "node.h"

// A module is its image: a cubin from LLVM, or the PTX text that GCC has had linked.
struct linker {
    char *text;
    size_t size;
    FILE *stream;
};

static bool is_cubin(const char *module) {
    return strncmp(module, ELFMAG, SELFMAG) == 0;
}

static size_t size_in_cubin(const char *image, const char *name) {
    const Elf64_Ehdr *header = (const void *)image;
    const Elf64_Shdr *sections = (const void *)(image + header->e_shoff);
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        const Elf64_Sym *symbols = (const void *)(image + table->sh_offset);
        const size_t count = table->sh_type == SHT_SYMTAB ? table->sh_size / sizeof *symbols : 0;
        for (size_t i = 0; i < count; i++) {
            const char *names = image + sections[table->sh_link].sh_offset;
            if (strcmp(names + symbols[i].st_name, name) == 0) {
                return symbols[i].st_size;
            }
        }
    }
    return 0;
}

// GCC defines a variable as in ".global .align 8 .u64 name[3]".
static size_t size_in_ptx(const char *text, const char *name) {
    char definition[256];
    snprintf(definition, sizeof definition, " %s[", name);
    const char *found = strstr(text, definition);
    const char *type = found ? memrchr(text, '.', (size_t)(found - text)) : NULL;
    if (!type) {
        return 0;
    }
    return strtoul(type + strlen(".u"), NULL, 10) / 8 * strtoul(strchr(found, '[') + 1, NULL, 10);
}

int cuModuleLoadData(const char **module, const char *image) {
    *module = image;
    return driver_context() ? SUCCESS : INVALID_CONTEXT;
}
ALIAS(cuModuleLoadDataEx, cuModuleLoadData);

int cuModuleGetGlobal_v2(void **pointer, size_t *size, const char *module, const char *name) {
    const size_t found = is_cubin(module) ? size_in_cubin(module, name) : size_in_ptx(module, name);
    if (size) {
        *size = found;
    }
    const int error = found ? driver_allocate_global(pointer, found) : NOT_FOUND;
    if (!error && strstr(name, "_kernel_environment")) { // LLVM keeps the mode in its third byte
        ((char *)*pointer)[2] = (char)node_number("STANDIN_KERNEL_MODE", 0);
    }
    return error;
}

struct function {
    const char *module, *name;
};

static bool has_entry(const char *ptx, const char *name, char next) {
    char entry[4096];
    snprintf(entry, sizeof entry, ".entry %s%c", name, next);
    return strstr(ptx, entry) != NULL;
}

static bool has_kernel(const char *module, const char *name) {
    return is_cubin(module) ? size_in_cubin(module, name) > 0
                            : has_entry(module, name, ' ') || has_entry(module, name, '(');
}

int cuModuleGetFunction(struct function **function, const char *module, const char *name) {
    if (!has_kernel(module, name)) {
        return NOT_FOUND;
    }
    *function = malloc(sizeof **function);
    if (*function) {
        **function = (struct function){module, strdup(name)};
    }
    return *function ? SUCCESS : OUT_OF_MEMORY;
}

int cuFuncGetModule(const char **module, const struct function *function) {
    *module = function->module;
    return SUCCESS;
}

static int stack_bytes(void) {
    return (int)node_number("STANDIN_STACK_BYTES", 48);
}

int cuFuncGetAttribute(int *value, int attribute) {
    enum { MAX_THREADS = 0, LOCAL_BYTES = 3, REGISTERS = 4 };
    *value = attribute == LOCAL_BYTES ? stack_bytes() : 0;
    if (attribute == MAX_THREADS || attribute == REGISTERS) {
        *value = attribute == MAX_THREADS ? 1024 : 32;
    }
    return SUCCESS;
}

int cuLinkCreate_v2(unsigned count, const void *options, const void *values,
                    struct linker **linker) {
    if (count && !(options && values)) {
        return INVALID_VALUE;
    }
    *linker = calloc(1, sizeof **linker);
    if (!*linker) {
        return OUT_OF_MEMORY;
    }
    (*linker)->stream = open_memstream(&(*linker)->text, &(*linker)->size);
    return SUCCESS;
}
ALIAS(cuLinkCreate, cuLinkCreate_v2);

// As in the real driver, PTX serves its own architecture and every later one.
int cuLinkAddData_v2(struct linker *linker, int type, const char *text) {
    (void)type;
    const char *target = strstr(text, "sm_");
    const int sm = node_gpu(driver_gpu(driver_context()->device))->sm;
    fputs(text, linker->stream);
    return target && strtol(target + strlen("sm_"), NULL, 10) > sm ? NO_BINARY_FOR_GPU : SUCCESS;
}
ALIAS(cuLinkAddData, cuLinkAddData_v2);

int cuLinkComplete(struct linker *linker, char **image) {
    fclose(linker->stream);
    *image = linker->text;
    return SUCCESS;
}

// Writes the start of a `struct proof` as a GPU would. LLVM packs a kernel's arguments into
// extra[1], and puts one of its own first.
static void pretend_to_probe(void **extra) {
    const int proof[] = {1, 0, 1};
    memcpy(((void **)extra[1])[1], proof, sizeof proof);
}

// As the real driver does, for every thread that an H100 can hold.
static void reserve_stacks(struct context *context) {
    const int64_t needed = (int64_t)(stack_bytes() - 1024) * 132 * 2048;
    if (needed > context->stack_charge) {
        node_charge(driver_gpu(context->device), needed - context->stack_charge);
        context->stack_charge = needed;
    }
}

int cuLaunchKernel(const struct function *function, unsigned grid_x, unsigned grid_y,
                   unsigned grid_z, unsigned block_x, unsigned block_y, unsigned block_z,
                   unsigned shared_bytes, void *stream, void **parameters, void **extra) {
    (void)shared_bytes, (void)stream, (void)parameters;
    if (!driver_context()) {
        return INVALID_CONTEXT;
    }
    const struct shown_launch launch = {
        function, {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}};
    const struct shown call = {DRIVER_API, LAUNCH_KERNEL, &launch, .kernel = function->name};
    driver_show(call);
    node_log("launch", driver_gpu(driver_context()->device));
    reserve_stacks(driver_context());
    if (node_number("STANDIN_TEAM_NS", 0)) { // what each team costs to start
        usleep((useconds_t)(node_number("STANDIN_TEAM_NS", 0) * grid_x / 1000));
    }
    const bool is_probe = strstr(function->name, "_probe_l"); // the kernel of device_open
    if (is_probe && extra && node_setting_is("STANDIN_LAUNCH", "probe")) {
        pretend_to_probe(extra);
    }
    if (node_setting_is("STANDIN_LAUNCH", "writes")) {
        driver_write_all();
    }
    while (node_setting_is("STANDIN_LAUNCH", "hang")) {
        pause();
    }
    const bool fails = node_setting_is("STANDIN_LAUNCH", "fail");
    return driver_returning(call, fails ? LAUNCH_FAILED : SUCCESS);
}
