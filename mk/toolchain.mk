# The flags of one config, and the targets with which set-up tries a toolchain.
# Set-up passes CONFIG, CC, ARCH and BUILD, and the TOOLCHAIN_ variables that apply.

MAKEFLAGS += --no-builtin-rules --no-builtin-variables
.DELETE_ON_ERROR:

# A caller's makefile may export variables that have the names of ours. They count for nothing.
forget = $(foreach name,$1,$(if $(filter environment,$(origin $(name))),$(eval undefine $(name))))
DESCRIBED := COMPILERS FETCHED NEEDS_CUDA DLOPENED DEFAULT_ARCH NEVER_RUN COMPILER_FAMILY \
    OLDEST_GCC OPENACC_FLAGS
$(call forget,$(DESCRIBED) OPENMP_FLAGS LINK_FLAGS FORTRAN_LINK_FLAGS PROBE_FLAGS \
    OPENACC_LIBRARY_FLAGS TOOLCHAIN_FLAGS TOOLCHAIN_LINK_FLAGS ARCH MPI_CFLAGS)

comma := ,
ARCHS = $(subst $(comma), ,$(ARCH))

# Defaults that a fragment may replace. No -march=native, because a bundle runs on other CPUs, and
# no -ffast-math. Under -std=c11, GCC fuses a multiply and an add only when it is told to.
BASE_FLAGS = -std=c11 -O3 -ffp-contract=fast
WARNING_FLAGS = -Wall -Wextra
PIC_FLAGS = -fPIC

# What undoes any of a user's flags that relax arithmetic.
STRICT_FLAGS = $(STRICT_FLAGS_$(COMPILER_FAMILY))
STRICT_FLAGS_clang = -fno-fast-math -fhonor-nans -fhonor-infinities
STRICT_FLAGS_gcc = -fno-fast-math -fno-finite-math-only -fno-unsafe-math-optimizations \
    -fno-associative-math -fno-reciprocal-math -fno-single-precision-constant
STRICT_FLAGS_cray = $(STRICT_FLAGS_clang)
STRICT_FLAGS_intel = -fp-model=precise
STRICT_FLAGS_nvhpc = -Kieee

# A table's rows name their first fields in order, and leave the rest zero.
QUIET_FLAGS = $(if $(filter -Wextra,$(WARNING_FLAGS)),-Wno-missing-field-initializers)

include configs/$(CONFIG).mk

LINK_FLAGS += $(TOOLCHAIN_LINK_FLAGS)
USER_FLAGS := $(value OFFBENCH_EXTRA_CFLAGS)
CPPFLAGS = -I. -D_GNU_SOURCE -DOFFBENCH_SUITE
CFLAGS = $(BASE_FLAGS) $(WARNING_FLAGS) $(QUIET_FLAGS) $(if $(filter 1,$(WERROR)),-Werror)
LDLIBS = -lm -ldl

# Set-up links the runtime's libraries into lib/, beside the programs. The path is an RPATH and not
# a RUNPATH, which would not reach what those libraries load in turn, such as libgomp's plugin.
# The build ID is the hash that a program's rows carry.
LDFLAGS = -Wl,--build-id=sha1 -Wl,--disable-new-dtags '-Wl,-rpath,$$ORIGIN/lib'

.PHONY: describe flags openacc-flags check-compiler probe probe-object

describe:
	@$(foreach name,$(DESCRIBED),$(info $(name)=$($(name)))):

# For compiling a user's own files, by `offbench cc` or with pkg-config.
flags: MODEL_FLAGS = $(OPENMP_FLAGS)
openacc-flags: MODEL_FLAGS = $(or $(filter-out -Wno-%,$(OPENACC_FLAGS)),$(OPENMP_FLAGS))
flags openacc-flags:
	@$(info $(MODEL_FLAGS) $(TOOLCHAIN_FLAGS) $(filter -Wno-%,$(WARNING_FLAGS)) $(USER_FLAGS)) \
	    $(info $(LINK_FLAGS))$(info $(FORTRAN_LINK_FLAGS)):

check-compiler:
	$(CC) $(PROBE_FLAGS) $(firstword $(OPENMP_FLAGS)) -E mk/probe.c -o $(BUILD)/probe.i

PROBE = $(CC) $(CPPFLAGS) $(CFLAGS) $(OPENMP_FLAGS) $(TOOLCHAIN_FLAGS) $(PROBE_FLAGS) mk/probe.c

probe:
	$(PROBE) -o $(BUILD)/probe $(LINK_FLAGS) $(LDLIBS)

probe-object:
	$(PROBE) -c -o $(BUILD)/probe.o
