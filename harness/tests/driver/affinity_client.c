/* `claim ROOT PCI MASK` prints the CPU that it claims, and holds it until its input ends.
 * `bind KIND` prints each thread's CPUs while a device of that kind is timed, and afterwards. */
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/device/affinity.h"

static const char *pretended_mask; /* in hexadecimal */

int real_getaffinity(pid_t thread, size_t bytes,
                     cpu_set_t *cpus) __asm__("__real_sched_getaffinity");
int own_getaffinity(pid_t thread, size_t bytes,
                    cpu_set_t *cpus) __asm__("__wrap_sched_getaffinity");

int own_getaffinity(pid_t thread, size_t bytes, cpu_set_t *cpus) {
    if (!pretended_mask) {
        return real_getaffinity(thread, bytes, cpus);
    }
    const unsigned long mask = strtoul(pretended_mask, NULL, 16);
    CPU_ZERO(cpus);
    memcpy(cpus, &mask, sizeof mask);
    return 0;
}

/* On the real CPUs it ignores the claims of tests that run beside it. */
int flock(int file, int operation) {
    return pretended_mask ? (int)syscall(SYS_flock, file, operation) : 0;
}

static void *wait_for_ever(void *unused) {
    pause();
    return unused;
}

static pthread_t start_thread(const char *name) {
    pthread_t thread;
    pthread_create(&thread, NULL, wait_for_ever, NULL);
    pthread_setname_np(thread, name);
    return thread;
}

static void print_cpus(const pthread_t *threads, size_t count) {
    for (size_t i = 0; i < count; i++) {
        cpu_set_t cpus;
        pthread_getaffinity_np(threads[i], sizeof cpus, &cpus);
        for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
            if (CPU_ISSET(cpu, &cpus)) {
                printf("%d ", cpu);
            }
        }
        putchar('\n');
    }
}

int main(int argc, char **argv) {
    if (argc == 5) {
        pretended_mask = argv[4];
        printf("%d\n", affinity_claim(argv[2], argv[3]));
        fflush(stdout);
        return getchar() != EOF;
    }
    pthread_t threads[4] = {pthread_self(), start_thread("cuda-EvtHandlr"), start_thread("worker")};
    printf("%d\n", affinity_bind("0000:3B:00.0"));
    threads[3] = start_thread("late-worker");
    print_cpus(threads, 4);
    affinity_release();
    print_cpus(threads, 4);
    return 0;
}
