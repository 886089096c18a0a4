#include "tools/trace/record/small_copies.h"

#include "tools/trace/record/invocation.h"
#include "tools/trace/record/phases.h"

enum { SMALL_BYTES = 32 << 10 }; /* Such a copy takes less time than its latency. */
enum { USUAL_COUNT = 16 };       /* So many are a region's scalars, or the faces of a halo. */

void small_copies_note(size_t bytes, bool is_sent) {
    static struct {
        int64_t kernels, count;
    } runs[2];
    static int64_t last_ns;
    struct ledger *ledger = ledger_lock();
    const int64_t kernels = ledger->kernel_calls + ledger->launches;
    const int64_t now_ns = phase_time(ledger, CALLING);
    if (bytes >= SMALL_BYTES) {
        runs[0].count = runs[1].count = 0;
    } else if (runs[is_sent].kernels != kernels) {
        runs[is_sent].kernels = kernels;
        runs[is_sent].count = 1;
    } else if (++runs[is_sent].count > USUAL_COUNT) {
        struct site *site = invocation_site(ledger);
        site->small_copies++;
        site->small_bytes += (int64_t)bytes;
        site->small_ns += larger(now_ns - last_ns, 0);
    }
    last_ns = now_ns;
    ledger_unlock();
}
