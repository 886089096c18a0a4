/* One launch. A team reduces a part of a long row, and the one that finishes that row's last part
 * combines the parts' results. A whole array is one such row. Short rows are in tuned_short.c. */
#include "common/application/tuned.h"
#include "bench/reduce/kernel.h"

#if HAS_PTX_KERNELS
void TYPED(reduce_short_rows)(int64_t n, int64_t columns, const real *x, real *sums, WHERE_TO_RUN);

enum {
    VECTORS = FEW_WARPS ? 16 : 4, /* that a lane loads before it needs any */
    BATCH = TEAM_LANES * VECTORS * VECTOR,
    TEAMS_A_MULTIPROCESSOR = 4,
    LONG_ROW = 8192,
};

struct results {
    struct candidate at[TEAM_WARPS];
};

BEGIN_DECLARE_TARGET
ALWAYS_INLINE struct candidate nothing(bool largest) {
    return (struct candidate){largest ? -INFINITY : 0, INT32_MAX};
}

ALWAYS_INLINE struct candidate combined(bool largest, struct candidate a, struct candidate b) {
    return largest ? better(a, b) : (struct candidate){a.value + b.value, 0};
}

/* The place is looked for only in a batch that has a new maximum, which is rare. */
ALWAYS_INLINE struct candidate with_batch(bool largest, struct candidate own, const real *x,
                                          int64_t first) {
    real values[VECTORS][VECTOR];
    UNROLLED for (int v = 0; v < VECTORS; v++) {
        load_once(VECTOR, values[v], x + first + v * TEAM_LANES * VECTOR);
    }
    issue_loads();
    real result = own.value;
    UNROLLED for (int e = 0; e < VECTORS * VECTOR; e++) {
        const real value = values[e / VECTOR][e % VECTOR];
        result = !largest ? result + value : value > result ? value : result;
    }
    if (largest && result > own.value) {
        int found = 0;
        UNROLLED for (int e = VECTORS * VECTOR - 1; e >= 0; e--) {
            found = values[e / VECTOR][e % VECTOR] == result
                        ? e / VECTOR * TEAM_LANES * VECTOR + e % VECTOR
                        : found;
        }
        own.place = (int32_t)first + found;
    }
    own.value = result;
    return own;
}

/* What comes before the first whole vector, and after the last whole batch, is read one by one. */
ALWAYS_INLINE struct candidate of_lane(bool largest, const real *x, int64_t first, int64_t end,
                                       int lane) {
    struct candidate own = nothing(largest);
    int64_t i = smaller(divide_up(first, VECTOR) * VECTOR, end);
    if (first + lane < i) {
        own = (struct candidate){x[first + lane], (int32_t)first + lane};
    }
    UNROLLED_BY(1) for (; i + BATCH <= end; i += BATCH) {
        own = with_batch(largest, own, x, i + lane * VECTOR);
    }
    UNROLLED_BY(8) for (i += lane; i < end; i += TEAM_LANES) {
        own = combined(largest, own, (struct candidate){x[i], (int32_t)i});
    }
    return own;
}

/* Every lane gets the team's result. */
ALWAYS_INLINE struct candidate of_team(bool largest, struct candidate own, struct results *results,
                                       int lane) {
    UNROLLED for (int distance = 1; distance < WARP_LANES; distance *= 2) {
        const int other = (lane ^ distance) % WARP_LANES;
        const int32_t place = largest ? (int32_t)word_of_lane((uint32_t)own.place, other) : 0;
        own = combined(largest, own, (struct candidate){value_of_lane(own.value, other), place});
    }
    if (TEAM_WARPS > 1) {
        if (lane % WARP_LANES == 0) {
            results->at[lane / WARP_LANES] = own;
        }
        team_barrier();
        own = nothing(largest);
        UNROLLED for (int warp = 0; warp < TEAM_WARPS; warp++) {
            own = combined(largest, own, results->at[warp]);
        }
    }
    return own;
}

ALWAYS_INLINE void reduce_part(bool largest, int64_t n, int64_t columns, int64_t length,
                               unsigned parts, const real *x, void *out, struct candidate *partials,
                               unsigned *arrived, unsigned piece, int lane,
                               struct results *results) {
    const int64_t row = piece / parts, first = row * columns + piece % parts * length;
    const int64_t end = smaller(smaller(first + length, (row + 1) * columns), n);
    struct candidate all = of_team(largest, of_lane(largest, x, first, end, lane), results, lane);
    if (parts > 1) {
        if (lane == 0) {
            partials[piece].value = all.value, partials[piece].place = all.place;
        }
        if (!team_arrives_last(&arrived[row], parts, lane)) {
            return;
        }
        all = nothing(largest);
        UNROLLED_BY(8) for (unsigned part = (unsigned)lane; part < parts; part += TEAM_LANES) {
            const volatile struct candidate *next = &partials[row * parts + part];
            all =
                combined(largest, all, (struct candidate){next->value, largest ? next->place : 0});
        }
        all = of_team(largest, all, results, lane);
    }
    if (lane == 0 && largest) {
        *(int32_t *)out = all.place;
    } else if (lane == 0) {
        ((real *)out)[row] = all.value;
    }
}
END_DECLARE_TARGET

/* A kernel for each, so that a sum has no branches for the other. */
// clang-format off
#define LAUNCHER(name, largest)                                                                    \
    BEGIN_DECLARE_TARGET                                                                           \
    LANE_FUNCTION void name##_lane(int64_t n, int64_t columns, int64_t length, unsigned parts,     \
                                   const real *x, void *out, struct candidate *partials,           \
                                   unsigned *arrived, unsigned piece, int lane,                    \
                                   struct results *results) {                                      \
        reduce_part(largest, n, columns, length, parts, x, out, partials, arrived, piece, lane,    \
                    results);                                                                      \
    }                                                                                              \
    END_DECLARE_TARGET                                                                             \
    static void TYPED(name)(int64_t n, int64_t columns, const real *x, void *out, WHERE_TO_RUN) {  \
        const int64_t rows = divide_up(n, columns);                                                \
        const int most = resident_teams(TEAMS_A_MULTIPROCESSOR, device);                           \
        const int64_t length = chunk_length(columns, BATCH, (int)larger(most / rows, 1));          \
        const int64_t parts = divide_up(columns, length), pieces = rows * parts;                   \
        struct candidate *partials = device_workspace(device, most * sizeof *partials);            \
        unsigned *arrived = device_counters(device, most * sizeof *arrived);                       \
        TUNED_KERNEL(pieces, is_device_ptr(x, out, partials, arrived)) {                           \
            TEAM_MEMORY(struct results, results)                                                   \
            FOR_TUNED_LANES(piece, pieces, lane) {                                                 \
                name##_lane(n, columns, length, (unsigned)parts, x, out, partials, arrived,        \
                            (unsigned)piece, lane, results);                                       \
            }                                                                                      \
        }                                                                                          \
    }
// clang-format on

LAUNCHER(add_rows, false)
LAUNCHER(search_all, true)

REDUCE_KERNEL(TYPED(reduce_tuned), real) {
    columns = reduction == ROWS ? smaller(columns, n) : n;
    if (reduction == ARGMAX) {
        TYPED(search_all)(n, columns, x, out, device, teams, threads, proof);
    } else if (columns >= LONG_ROW) {
        TYPED(add_rows)(n, columns, x, out, device, teams, threads, proof);
    } else {
        TYPED(reduce_short_rows)(n, columns, x, out, device, teams, threads, proof);
    }
}
#endif
