/* Holding the host still while a GPU is timed. A thread that is free to move, or to be woken from
 * another CPU, makes a short region's time jump by a factor of two. */
#ifndef COMMON_AFFINITY_H
#define COMMON_AFFINITY_H

enum { NOT_BOUND = -1 };

/* Binds this thread and the GPU driver's to one of the CPUs that this thread may use: near the GPU,
 * and claimed by no other of these programs. Returns it, or NOT_BOUND where there is none. `pci` is
 * the GPU's address. Other threads, and any that start meanwhile, keep all their CPUs. */
int affinity_bind(const char *pci);

/* Gives each thread back the CPUs that it had. */
void affinity_release(void);

/* The choice alone, which lasts until the next one or the end of the process. `root` is "" but in
 * tests. */
int affinity_claim(const char *root, const char *pci);

#endif
