#include "common/mpi/transport.h"

#include <ctype.h>
#include <dlfcn.h>
#include <mpi.h>
#include <stdlib.h>
#include <string.h>

/* Open MPI drops the variables of the components that it did not select. Each that is left has
 * one named FRAMEWORK_COMPONENT_major_version. */
static bool component_of(int index, const char *framework, struct short_text *component) {
    char name[256];
    int length = sizeof name, no_description = 0, verbosity = 0, binding = 0, scope = 0;
    MPI_Datatype type;
    MPI_T_enum values;
    if (MPI_T_cvar_get_info(index, name, &length, &verbosity, &type, &values, NULL, &no_description,
                            &binding, &scope) != MPI_SUCCESS) {
        return false;
    }
    const char *start = name + strlen(framework), *end = strstr(name, "_major_version");
    if (strncmp(name, framework, strlen(framework)) != 0 || !end || end <= start) {
        return false;
    }
    *component = format_short("%.*s", (int)(end - start), start);
    return true;
}

/* Left out: a rank's path to itself, layers that only watch, and Open MPI 5's old name for sm. */
static bool carries_messages(const char *component, const char *found) {
    return strcmp(component, "self") != 0 && strcmp(component, "v") != 0 &&
           strcmp(component, "monitoring") != 0 &&
           !(strcmp(component, "vader") == 0 && strstr(found, "sm"));
}

static struct short_text selected(const char *framework) {
    struct short_text found = {""}, component;
    int count = 0;
    MPI_T_cvar_get_num(&count);
    for (int i = 0; i < count; i++) {
        if (component_of(i, framework, &component) &&
            carries_messages(component.text, found.text)) {
            append(found.text, sizeof found.text, "%s%s", found.text[0] ? "+" : "", component.text);
        }
    }
    return found;
}

static const char *library_version(void) {
    static char version[MPI_MAX_LIBRARY_VERSION_STRING];
    int length = 0;
    MPI_Get_library_version(version, &length);
    return version;
}

/* Its version starts with "MPI VERSION    : CRAY MPICH version 8.1". */
static bool is_cray_mpich(void) {
    return strcasestr(library_version(), "CRAY MPICH") != NULL;
}

static struct short_text library_name(void) {
    if (is_cray_mpich()) {
        return format_short("cray-mpich");
    }
    const char *version = library_version();
    struct short_text name = {""};
    for (const char *c = version; isalpha((unsigned char)*c) || *c == ' '; c++) {
        append(name.text, sizeof name.text, "%c", *c == ' ' ? '-' : tolower(*c));
    }
    char *rest = strstr(name.text, "-v"); /* "MPICH Version: 4.2", "Open MPI v5.0" */
    if (rest) {
        *rest = '\0';
    }
    return name;
}

/* Only Open MPI is asked: MPICH 4.0 crashes when its tool interface is started a second time. */
struct short_text transport_name(void) {
    const bool is_open_mpi = dlsym(RTLD_DEFAULT, "ompi_mpi_comm_world") != NULL;
    int level = 0;
    if (!is_open_mpi || MPI_T_init_thread(MPI_THREAD_SERIALIZED, &level) != MPI_SUCCESS) {
        return library_name();
    }
    const struct short_text layer = selected("pml_");
    const struct short_text below = strcmp(layer.text, "ob1") == 0  ? selected("btl_")
                                    : strcmp(layer.text, "cm") == 0 ? selected("mtl_")
                                                                    : (struct short_text){""};
    MPI_T_finalize();
    return layer.text[0] ? format_short("%s%s%s", layer.text, below.text[0] ? "/" : "", below.text)
                         : library_name();
}

/* With this set, Cray's MPI starts only where a GPU transport library is linked, for any vendor. */
static const char *cray_awareness_problem(void) {
    const char *enabled = getenv("MPICH_GPU_SUPPORT_ENABLED");
    return enabled && strcmp(enabled, "1") == 0
               ? NULL
               : "Cray MPICH takes device addresses only with MPICH_GPU_SUPPORT_ENABLED=1. Set "
                 "that, and build with a craype-accel module loaded";
}

/* Looked up at run time, because the program may run under another MPI than it was built with. */
const char *gpu_awareness_problem(const struct device *device) {
    if (is_cray_mpich()) {
        return cray_awareness_problem();
    }
    if (device->kind == KIND_GPU && !device->context) {
        return "needs an NVIDIA GPU: this MPI is asked only whether it is CUDA-aware";
    }
    int (*query)(void) = dlsym(RTLD_DEFAULT, "MPIX_Query_cuda_support");
    return query && query()
               ? NULL
               : "this MPI does not say that it is CUDA-aware. Load one that is, or start "
                 "conda-forge's Open MPI with --mca opal_cuda_support 1 --mca pml ob1 --mca btl "
                 "self,smcuda";
}
