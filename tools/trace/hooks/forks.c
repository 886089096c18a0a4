/* The calls with which Clang starts teams and threads on the host.
 *
 * They are all that shows of a target region whose `if` clause is false, or that was compiled with
 * no kernel. Each is counted, and `offbench trace` tells by its symbol whether a target holds it.
 */
#include <dlfcn.h>
#include <stdatomic.h>

#include "tools/trace/hooks/llvm.h"
#include "tools/trace/hooks/originals.h"
#include "tools/trace/record/folder.h"
#include "tools/trace/record/sites.h"

static const char *const names[FORK_KINDS] = {"__kmpc_fork_teams", "__kmpc_fork_call",
                                              "__kmpc_serialized_parallel"};

/* All are found at once, by the first thread to fork. If that one is in a library's constructor,
 * its workers would wait for the loader for ever. */
static void *in_global_scope(int kind) {
    static void *_Atomic found[FORK_KINDS];
    static atomic_bool has_looked;
    if (!has_looked) {
        for (int i = 0; i < FORK_KINDS; i++) {
            found[i] = dlsym(RTLD_NEXT, names[i]);
        }
        dlerror();
        has_looked = true;
    }
    return found[kind];
}

/* Python's extensions may each bring a runtime of their own, and must keep to it. */
static void *of_module(int kind, const struct site *site, const void *caller) {
    int64_t unlisted[FORK_KINDS] = {0};
    struct module *modules = ledger_lock()->modules;
    ledger_unlock();
    void *_Atomic *found = (void *)(site->module >= 0 ? modules[site->module].forks : unlisted);
    if (!found[kind]) {
        for (int i = 0; i < FORK_KINDS; i++) {
            void *global = dlsym(RTLD_NEXT, names[i]);
            found[i] = global ? global : function_near(caller, names[i]);
        }
    }
    return original_function(&found[kind], names[kind], caller);
}

/* Returns the runtime's function. Within a target's call, the code is an emulated device's. */
__attribute__((used)) static void *forking(const struct location *location, int kind,
                                           const void *code, const void *caller) {
    void *original = in_global_scope(kind);
    if (original && !folder_is_given()) {
        return original;
    }
    const struct place place = {HOST_TEAMS + kind, LLVM, -1, code, location_source(location)};
    struct site *site = site_at(place);
    const struct invocation *invocation = invocation_current();
    const struct ledger *ledger = ledger_lock();
    site->calls += site != ledger->sites && !(invocation && invocation->site->construct == TARGET);
    ledger_unlock();
    return original ? original : of_module(kind, site, caller);
}

/* A `parallel` whose `if` clause is false. Its body is called directly, after this. */
HOOK void __kmpc_serialized_parallel(struct location *location, int32_t thread) {
    void (*original)(struct location *, int32_t) =
        forking(location, HOST_SERIAL - HOST_TEAMS, CALLER, CALLER);
    original(location, thread);
}

/* The other two take (location, count, task, ...), with one word for each variable. C can't pass
 * those on, so these save the registers that hold them, call `forking`, and jump to its result. */
// clang-format off
#if defined(__x86_64__)
#define FORWARD(kind)                                                                              \
    "endbr64\n"                                                                                    \
    ".irp r, rdi, rsi, rdx, rcx, r8, r9, rax\n push %\\r\n .cfi_adjust_cfa_offset 8\n .endr\n"     \
    "mov $" #kind ", %esi\n"                                                                       \
    "mov 56(%rsp), %rcx\n"                                                                         \
    "call forking\n"                                                                               \
    "mov %rax, %r11\n"                                                                             \
    ".irp r, rax, r9, r8, rcx, rdx, rsi, rdi\n pop %\\r\n .cfi_adjust_cfa_offset -8\n .endr\n"     \
    "jmp *%r11\n"
#elif defined(__aarch64__)
#define FORWARD(kind)                                                                              \
    "hint 34\n" /* bti c */                                                                        \
    "stp x29, x30, [sp, -80]!\n .cfi_def_cfa_offset 80\n .cfi_offset 30, -72\n"                    \
    "stp x0, x1, [sp, 16]\n stp x2, x3, [sp, 32]\n stp x4, x5, [sp, 48]\n stp x6, x7, [sp, 64]\n"  \
    "mov w1, " #kind "\n"                                                                          \
    "mov x3, x30\n"                                                                                \
    "bl forking\n"                                                                                 \
    "mov x16, x0\n"                                                                                \
    "ldp x0, x1, [sp, 16]\n ldp x2, x3, [sp, 32]\n ldp x4, x5, [sp, 48]\n ldp x6, x7, [sp, 64]\n"  \
    "ldp x29, x30, [sp], 80\n .cfi_def_cfa_offset 0\n .cfi_restore 30\n"                           \
    "br x16\n"
#endif

#ifdef FORWARD
#define FORK_HOOK(name, kind)                                                                      \
    __asm__(".pushsection .text\n .balign 16\n .globl " #name "\n .type " #name ", %function\n"    \
            #name ":\n .cfi_startproc\n" FORWARD(kind) ".cfi_endproc\n"                            \
            ".size " #name ", . - " #name "\n .popsection\n")

FORK_HOOK(__kmpc_fork_teams, 0);
FORK_HOOK(__kmpc_fork_call, 1);
#endif
// clang-format on
