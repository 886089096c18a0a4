#include "common/mpi/placement.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "common/base/visible_gpus.h"
#include "common/vendor/mig.h"
#include "common/vendor/nvml.h"

static bool is_unidentified(const struct placement *placement) {
    return !is_cpu(&placement->device) && !placement->uuid[0];
}

/* A list that is not as long as OpenMP's own is not the one that its runtime read. */
static void find_in_lists(struct placement *placement) {
    placement->entry = format_short("%d", placement->device.number);
    for (const char *const *name = gpu_list_variables; *name && !placement->variable.text[0];
         name++) {
        struct list gpus = visible_gpus(*name);
        if (gpus.count == (size_t)omp_get_num_devices()) {
            placement->variable = format_short("%s", *name);
            placement->entry = format_short("%s", gpus.items[placement->device.number]);
        }
        list_free(&gpus);
    }
    if (strcmp(placement->variable.text, AMD_LIST) == 0 &&
        strncmp(placement->entry.text, "GPU-", 4) == 0) {
        append(placement->uuid, sizeof placement->uuid, "%s", placement->entry.text);
    }
}

struct placement placement_of(const struct device *device) {
    struct placement placement = {.device = *device};
    gethostname(placement.host, sizeof placement.host - 1);
    int present = 0;
    if (device->context) {
        append(placement.uuid, sizeof placement.uuid, "%s", mig_spelling(device->gpu.uuid));
        present = mig_devices()->count ? mig_devices()->count : nvml_gpu_count();
    } else if (is_unidentified(&placement)) {
        find_in_lists(&placement);
    }
    if (!device->is_host) {
        const int seen = omp_get_num_devices();
        placement.devices_in_node = present > seen ? present : seen;
    }
    return placement;
}

bool same_node(const struct placement *a, const struct placement *b) {
    return strcmp(a->host, b->host) == 0;
}

/* Ranks that each see one GPU all call it device 0, so a GPU is known by its UUID. */
bool same_device(const struct placement *a, const struct placement *b) {
    if (is_unidentified(a) || is_unidentified(b)) {
        return a == b;
    }
    return same_node(a, b) && strcmp(a->uuid, b->uuid) == 0 &&
           (a->uuid[0] || a->device.number == b->device.number);
}

/* Two indices in one variable are two GPUs. One index proves nothing: where Slurm confines each
 * task to its own GPU, that is number 0 for them all. */
static bool are_listed_apart(const struct placement *a, const struct placement *b) {
    return strcmp(a->variable.text, b->variable.text) == 0 &&
           isdigit((unsigned char)a->entry.text[0]) && isdigit((unsigned char)b->entry.text[0]) &&
           strcmp(a->entry.text, b->entry.text) != 0;
}

bool may_share_device(const struct placement *a, const struct placement *b) {
    return a != b && same_node(a, b) && (is_unidentified(a) || is_unidentified(b)) &&
           !are_listed_apart(a, b);
}

struct short_text placement_identity(const struct placement *placement) {
    return placement->uuid[0] || !placement->variable.text[0]
               ? format_short("%s", placement->uuid)
               : format_short("%s=%s", placement->variable.text, placement->entry.text);
}
