/* Whole numbers pass through three regions, each of which maps its own data. */
#include <stdio.h>
#include <stdlib.h>

enum { BINS = 16 };

int main(void) {
    const int n = 501;
    int *keys = malloc(n * sizeof *keys), *bin_of = calloc(n, sizeof *bin_of);
    long *counts = malloc(BINS * sizeof *counts), *starts = calloc(BINS, sizeof *starts), most = 0;
    for (int i = 0; i < n; i++) {
        keys[i] = i * i % 97 + 1;
    }
    for (int bin = 0; bin < BINS; bin++) {
        counts[bin] = bin + 1;
    }
#pragma omp target teams distribute parallel for map(to : keys[0 : n]) map(from : bin_of[0 : n])
    for (int i = 0; i < n; i++) {
        bin_of[i] = keys[i] & (BINS - 1);
    }
#pragma omp target map(to : bin_of[0 : n]) map(tofrom : counts[0 : BINS])
    for (int i = 0; i < n; i++) {
        counts[bin_of[i] & (BINS - 1)]++;
    }
#pragma omp target map(to : counts[0 : BINS]) map(from : starts[0 : BINS]) map(tofrom : most)
    for (int bin = 0; bin < BINS; bin++) {
        starts[bin] = counts[bin] + (bin ? starts[bin - 1] : 0);
        if (counts[bin] > most) {
            most = counts[bin];
        }
    }
    for (int bin = 0; bin < BINS; bin++) {
        printf("%ld\n", starts[bin]);
    }
    printf("most %ld\n", most);
    free(keys), free(bin_of), free(counts), free(starts);
    return 0;
}
