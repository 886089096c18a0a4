/* Where this doctor lies, and how a user builds offbench again there. */
#ifndef DOCTOR_INSTALLATION_H
#define DOCTOR_INSTALLATION_H

/* The path of doctor-probe. */
const char *probe_path(void);

/* A sentence that starts with a space. `arch` is a list such as "sm_80,sm_90", or "" for any. */
const char *how_to_build(const char *config, const char *arch);

#endif
