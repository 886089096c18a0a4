/* Bodies in a struct of arrays, which stay on the device, in a field from a declared table. */
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 64 };

#pragma omp declare target
float field[CELLS];
#pragma omp end declare target

struct bodies {
    int count;
    float *place, *speed;
};

int main(void) {
    const int n = 333;
    struct bodies all = {n, malloc(n * sizeof(float)), malloc(n * sizeof(float))};
    for (int i = 0; i < n; i++) {
        all.place[i] = (float)i, all.speed[i] = (float)(1 + i % 5);
    }
#pragma omp target enter data map(to : all)
#pragma omp target enter data map(to : all.place[0 : n]) map(to : all.speed[0 : n])
    for (int step = 0; step < 4; step++) {
        for (int cell = 0; cell < CELLS; cell++) {
            field[cell] = (float)(1 + (cell + step) % 4);
        }
#pragma omp target update to(field[0 : CELLS])
#pragma omp target teams distribute parallel for
        for (int i = 0; i < n; i++) {
            all.speed[i] += field[i % CELLS];
            all.place[i] += all.speed[i];
        }
#pragma omp target update from(all.speed[0 : n])
        printf("step %d: %.2f %.2f\n", step, all.speed[0], all.speed[n - 1]);
    }
#pragma omp target exit data map(from : all.place[0 : n]) map(release : all.speed[0 : n])
#pragma omp target exit data map(delete : all)
    double sum = 0;
    for (int i = 0; i < n; i++) {
        sum += all.place[i];
    }
    printf("%.2f\n", sum);
    free(all.place), free(all.speed);
    return 0;
}
