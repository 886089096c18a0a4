# doctor links no OpenMP runtime, so that one which aborts or hangs before main can't stop it.
# doctor-probe is the OpenMP program that it watches, built like any other of this config.
doctor_PLAIN = yes
doctor_COMMON = $(PLAIN_COMMON)

ALL_PROGRAMS += doctor-probe
doctor-probe_SOURCES += tools/doctor/probe/main.c
doctor_HELPERS = doctor-probe

# The harness reads the probe's device images, and doctor is linked with what it found there.
PROBE_RECORD := $(BUILD)/obj/probe_images.c
$(PROBE_RECORD): $(BUILD)/doctor-probe tools/doctor/images.h tools/doctor/causes.def \
    $(wildcard $(addprefix harness/offbench/,binaries/images.py doctor/*.py))
	$(QUIETLY)$(RUN_MODULE) offbench.doctor.probe_record \
	    $< $(if $(filter gcc,$(COMPILER_FAMILY)),gcc,llvm) >$@
$(BUILD)/doctor: $(BUILD)/obj/plain/$(PROBE_RECORD:.c=.o)
