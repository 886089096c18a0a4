/* Notes each program that is started, since one may shed the trace or be unable to take it.
 *
 * The C library calls its own functions directly, so every form needs a hook. They may run after a
 * vfork, where they must neither allocate nor lock.
 */
#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "tools/trace/hooks/originals.h"
#include "tools/trace/record/folder.h"

static struct {
    __typeof__(execve) *execve, *execvpe;
    __typeof__(fexecve) *fexecve;
    __typeof__(posix_spawn) *posix_spawn, *posix_spawnp;
    __typeof__(system) *system;
    __typeof__(popen) *popen;
} libc;

/* Another library's constructor may start a program before this one's has run. */
__attribute__((constructor)) static void find_libc(void) {
    if (!libc.popen) {
        libc.execve = dlsym(RTLD_NEXT, "execve");
        libc.execvpe = dlsym(RTLD_NEXT, "execvpe");
        libc.fexecve = dlsym(RTLD_NEXT, "fexecve");
        libc.posix_spawn = dlsym(RTLD_NEXT, "posix_spawn");
        libc.posix_spawnp = dlsym(RTLD_NEXT, "posix_spawnp");
        libc.system = dlsym(RTLD_NEXT, "system");
        libc.popen = dlsym(RTLD_NEXT, "popen");
    }
}

static const char *value_in(char *const *env, const char *start) {
    for (; env && *env; env++) {
        if (strncmp(*env, start, strlen(start)) == 0) {
            return *env + strlen(start);
        }
    }
    return "";
}

static void starting(const char *program, bool is_on_path, char *const *env) {
    find_libc();
    const int error = errno;
    const bool is_name = is_on_path && !strchr(program, '/');
    if (folder_path()[0] && (is_name || access(program, X_OK) == 0)) {
        char here[PATH_BYTES] = "", whole[2 * PATH_BYTES];
        const bool is_relative = !is_name && program[0] != '/' && getcwd(here, sizeof here);
        snprintf(whole, sizeof whole, "%s%s%s", here, is_relative ? "/" : "", program);
        folder_mark_started(whole,
                            strstr(value_in(env, "LD_PRELOAD="), "liboffbench-trace") &&
                                strcmp(value_in(env, FOLDER_VARIABLE "="), folder_path()) == 0);
    }
    errno = error;
}

HOOK int execve(const char *path, char *const argv[], char *const envp[]) {
    starting(path, false, envp);
    return libc.execve(path, argv, envp);
}

HOOK int execvpe(const char *file, char *const argv[], char *const envp[]) {
    starting(file, true, envp);
    return libc.execvpe(file, argv, envp);
}

HOOK int fexecve(int fd, char *const argv[], char *const envp[]) {
    char link[32], path[PATH_BYTES] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", fd);
    const bool has_path = readlink(link, path, sizeof path - 1) > 0 && access(path, X_OK) == 0;
    starting(has_path ? path : link, false, envp);
    return libc.fexecve(fd, argv, envp);
}

HOOK int execv(const char *path, char *const argv[]) {
    return execve(path, argv, environ);
}

HOOK int execvp(const char *file, char *const argv[]) {
    return execvpe(file, argv, environ);
}

/* The words end with NULL, after which execle has the environment. */
static int with_list(__typeof__(execve) *start, const char *path, const char *first, va_list rest,
                     bool has_env) {
    va_list counting;
    va_copy(counting, rest);
    size_t count = 1;
    for (const char *word = first; word; word = va_arg(counting, const char *)) {
        count++;
    }
    va_end(counting);
    char *words[count];
    for (size_t i = 0; i < count; i++) {
        words[i] = i ? va_arg(rest, char *) : (char *)first;
    }
    return start(path, words, has_env ? va_arg(rest, char *const *) : environ);
}

#define LIST_HOOK(name, path, start, has_env)                                                      \
    HOOK int name(const char *path, const char *arg, ...) {                                        \
        va_list rest;                                                                              \
        va_start(rest, arg);                                                                       \
        const int result = with_list(start, path, arg, rest, has_env);                             \
        va_end(rest);                                                                              \
        return result;                                                                             \
    }

LIST_HOOK(execl, path, execve, false)
LIST_HOOK(execle, path, execve, true)
LIST_HOOK(execlp, file, execvpe, false)

#define SPAWN_HOOK(name, path, is_on_path)                                                         \
    HOOK int name(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,         \
                  const posix_spawnattr_t *attrp, char *const argv[], char *const envp[]) {        \
        starting(path, is_on_path, envp);                                                          \
        return libc.name(pid, path, actions, attrp, argv, envp);                                   \
    }

SPAWN_HOOK(posix_spawn, path, false)
SPAWN_HOOK(posix_spawnp, file, true)

HOOK int system(const char *command) {
    starting("/bin/sh", false, environ);
    return libc.system(command);
}

HOOK FILE *popen(const char *command, const char *modes) {
    starting("/bin/sh", false, environ);
    return libc.popen(command, modes);
}
