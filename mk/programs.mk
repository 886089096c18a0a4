# Builds the programs of one config into $(BUILD). Set-up runs it, with the toolchain it chose.
#
# bench/NAME/*.c, or tools/NAME/*.c, and common/ link into $(BUILD)/NAME. Each variants/*.c there is
# compiled twice, with -DREAL_BITS=32 and 64. A file named openacc*.c gets the config's OpenACC
# flags in place of its OpenMP flags, where it has any. Sources may also be in C++ or Fortran.
# An optional program.mk there may set:
#
#   NAME_SOURCES += a.c   more sources, from anywhere; those in a variants/ folder are typed
#   NAME_WITHOUT = f.c    sources of its folder to leave out
#   NAME_TYPED += b.c     more sources to compile twice, or the program's own that should be
#   NAME_UNTYPED = yes    it has one type, so even its variants/ are compiled once
#   NAME_APART += e.c     untyped kernels that, like those in variants/, may fail by themselves
#   NAME_TRIED = t.c      kernels that a sound compiler may lack: their failure to build fails nothing
#   NAME_ARCHIVED = l.c   sources that it links from a static library
#   NAME_SEPARATE = s.c   kernels that each get a shared library, and so a device image, of their own.
#                         That also links NAME_SOURCES and NAME_ARCHIVED
#   NAME_COMMON = c.c     the part of common/ to link, if not all of it
#   NAME_PLAIN = yes      plain C: compiled without OpenMP and linked without its runtime
#   NAME_MPI = yes        needs MPI: also links common/mpi/*.c, and is left out where there is none
#   NAME_MPI_SOURCES = d.c           those of NAME_SOURCES from elsewhere that also use MPI
#   NAME_STRICT = yes     no floating-point kernel lies outside variants/: see STRICT_FLAGS below
#   NAME_CFLAGS = -DX     flags for the sources in its folder
#   NAME_LDLIBS = -lx     more to link
#   path/to/a.c_CFLAGS = -fno-x      flags for one file
#   NAME_HELPERS = OTHER             programs that it starts, and that are built with it
#   ALL_PROGRAMS += OTHER            a further program, made of OTHER_SOURCES and OTHER_TYPED
#
# There, $(CONFIG) names the fragment, $(COMPILER_FAMILY) is clang, gcc or a vendor, and
# $(HAVE_MPI) is empty without MPI. An MPI program's own objects are compiled with -DOFFBENCH_MPI.
#
# RUN_MODULE starts one of the harness's modules, with only Python's standard library.
# SALVAGE is the command through which a kernel that fails to compile or link costs only the variants
# that call it. Such a file may define functions for others, and no data. Under WERROR=1, that holds
# for NAME_TRIED alone.
#
# Given OWN, it builds a user's folder instead, from the link $(OWN)/obj/bench/NAME into $(OWN)/NAME.
# LEFT_OUT names the programs in a language for which the config has no compiler.

.DEFAULT_GOAL := programs
include mk/toolchain.mk

differs = $(subst $(strip $1),,$(strip $2))$(subst $(strip $2),,$(strip $1))
record = $(if $(call differs,$(file <$1),$2),$(file >$1,$2))
include mk/languages.mk

OUT := $(or $(OWN),$(BUILD))
PLACES := $(if $(OWN),$(OWN)/obj/bench,bench tools)
FOUND := $(filter $(ALL_SOURCES),$(wildcard $(PLACES:%=%/*/*)))
FOLDERS := $(sort $(patsubst %/,%,$(dir $(FOUND))))
ALL_PROGRAMS := $(sort $(notdir $(FOLDERS)))
PROGRAM_RULES := $(wildcard $(FOLDERS:%=%/program.mk))
COMMON := $(filter-out common/mpi/% common/fortran/% common/solver/%, \
    $(wildcard common/*.c common/*/*.c))
PLAIN_COMMON := $(filter-out %/random.c, \
    $(wildcard common/base/*.c common/vendor/*.c common/output/printable.c))
HAVE_MPI := $(if $(MPI_LIBS),yes)
PER_PROGRAM := SOURCES WITHOUT TYPED UNTYPED APART TRIED ARCHIVED SEPARATE COMMON PLAIN MPI \
    MPI_SOURCES STRICT CFLAGS LDLIBS HELPERS
$(call forget,$(foreach name,$(ALL_PROGRAMS:%=%_) _,$(PER_PROGRAM:%=$(name)%)))
include $(PROGRAM_RULES)

BUILDABLE := $(foreach name,$(filter-out $(LEFT_OUT),$(ALL_PROGRAMS)), \
    $(if $($(name)_MPI),$(if $(HAVE_MPI),$(name)),$(name)))
UNKNOWN := $(filter-out $(ALL_PROGRAMS),$(PROGRAMS))
ifneq ($(UNKNOWN),)
    $(error there is no program $(UNKNOWN); PROGRAMS takes $(ALL_PROGRAMS))
endif

WANTED := $(filter $(or $(PROGRAMS),%),$(BUILDABLE))
WANTED += $(filter $(BUILDABLE),$(foreach name,$(WANTED),$($(name)_HELPERS)))

.PHONY: programs objects
programs: $(addprefix $(OUT)/,$(WANTED))
	@:

# --- What the build was made with. Each file is rewritten only when its text changes. ---

c_string = "$(subst ?,\?,$(subst ",\",$(subst \,\\,$1)))"

# Where a tool lies says nothing of the result, so those flags are left out.
SHOWN_FLAGS = $(strip $(BASE_FLAGS) $(OPENMP_FLAGS))$(if $(USER_FLAGS), $(USER_FLAGS))

define BUILD_INFO
#define OFFBENCH_VERSION $(call c_string,$(strip $(file <VERSION)))
#define OFFBENCH_CONFIG $(call c_string,$(notdir $(BUILD)))
#define OFFBENCH_FLAGS $(call c_string,$(SHOWN_FLAGS))
#define OFFBENCH_ARCH $(call c_string,$(ARCH))
#define OFFBENCH_COMPILER_VERSION $(call c_string,$(TOOLCHAIN_VERSION))
endef

$(shell mkdir -p $(BUILD)/obj $(BUILD)/lib)
$(call record,$(BUILD)/build_info.h,$(BUILD_INFO))
$(call record,$(BUILD)/obj/flags,$(TOOLCHAIN_ID) $(CC) $(TOOLCHAIN_FLAGS) $(CFLAGS) $(SHOWN_FLAGS) \
    $(TOOLCHAIN_LINK_FLAGS))
$(if $(HAVE_MPI),$(call record,$(BUILD)/obj/mpi-flags,$(MPI_CFLAGS) $(MPI_LIBS)))

SETTINGS := $(BUILD)/obj/flags configs/$(CONFIG).mk $(addprefix mk/,toolchain.mk programs.mk languages.mk)

# --- Objects. Each kind has its flags and its folder in obj/, which the programs share. ---

# make.py turns what `announce` prints into its progress line.
announce = echo '  $1 $(notdir $(BUILD)) $2'
QUIETLY := $(if $(filter 1,$(V)),,@)
folder = $(filter %/$1,$(FOLDERS))
owner = $(word 2,$(subst /, ,$(filter bench/% tools/%,$(1:$(OWN)/obj/%=%))))
own_headers = $(if $(filter $(OWN)/%,$1),-I$(OWN)/obj)

# A user's flags, such as -ffast-math, are meant for kernels. Checks and statistics get STRICT_FLAGS
# after them: that is common/, and all but variants/ of a program that keeps its kernels there.
keeps_kernels_apart = $(or $($1_STRICT),$(wildcard $(or $(folder),bench/$1)/variants))
is_strict = $(if $(findstring /variants/,$1),,$(or $(filter common/%,$1), \
    $(call keeps_kernels_apart,$(owner))))
user_flags = $(USER_FLAGS) $(if $(is_strict),$(STRICT_FLAGS))

omp_FLAGS = $(OPENMP_FLAGS) $(TOOLCHAIN_FLAGS)
plain_FLAGS =
acc_FLAGS = $(OPENACC_FLAGS) $(TOOLCHAIN_FLAGS) $(PIC_FLAGS)
# Position-independent code takes no copy of MPI's handles, whose sizes differ between releases.
mpi_FLAGS = $(omp_FLAGS) -DOFFBENCH_MPI $(PIC_FLAGS) $(MPI_CFLAGS)
mpi_SETTINGS = $(BUILD)/obj/mpi-flags

# A kernel that failed is tried again each time, since its error may lie in any header.
SALVAGE = $(RUN_MODULE) offbench.build.salvage
TRIED := $(foreach name,$(BUILDABLE),$($(name)_TRIED))
APART := $(foreach name,$(BUILDABLE),$(if $(OWN), \
    $(patsubst bench/%,$(OWN)/obj/bench/%,$($(name)_APART)),$($(name)_APART)))
is_apart = $(or $(filter $1,$(TRIED)), \
    $(if $(filter 1,$(WERROR)),,$(or $(findstring /variants/,$1),$(filter $1,$(APART)))))
salvaged = $(if $(strip $(is_apart)),$(SALVAGE) compile $1 '$(filter $1,$(TRIED))' --,rm -f $@.failed;)
# Starting Python takes as long as compiling a small kernel, so it waits for a failure.
guarded = $(if $(strip $(is_apart)),try() { [ ! -e $@.failed ] && "$$@" >$@.log 2>&1 \
    && cat $@.log || $(salvaged) "$$@"; }; try,$(salvaged))
# A compiler that never finishes a kernel which is only tried is stopped after these seconds.
limited = $(if $(filter $1,$(TRIED)),ulimit -t 120 2>/dev/null;)
.PHONY: again

# Arguments: the kind of object, its suffix, the flags that go with that suffix, and the sources.
stem = $(patsubst %.c,%,$1)
define object_rule
$(BUILD)/obj/$1/$(call stem,$4)$2: $4 $(SETTINGS) $($1_SETTINGS) $(PROGRAM_RULES)
	@$$(call announce,CC,$$<$(3:%= %)) && mkdir -p $$(@D)
	$(QUIETLY)$$(call limited,$$<) $$(call guarded,$$<) $$(call compiler,$$<) \
	    $$(call own_headers,$$<) $$(CPPFLAGS) -Icommon -I$(BUILD) \
	    $$(call language_flags,$$<) $$($1_FLAGS) $3 \
	    $$($$(call owner,$$<)_CFLAGS) $$($$<_CFLAGS) $$(call user_flags,$$<) \
	    $$(or $$(call fortran_flags,$$<),-MMD -MP -MF $$(@:.o=.d) -MT $$@) -c $$< -o $$@ \
	    && times >$$@.times
endef

$(foreach kind,omp plain mpi acc,$(foreach pattern,$(ALL_SOURCES), \
    $(eval $(call object_rule,$(kind),.o,,$(pattern))) \
    $(eval $(call object_rule,$(kind),.f32.o,-DREAL_BITS=32,$(pattern))) \
    $(eval $(call object_rule,$(kind),.f64.o,-DREAL_BITS=64,$(pattern)))))

# --- Programs. Each function takes a program's name first. ---

# GCC builds each standard*_gcc.c in place of the file without that suffix.
FOR_GCC := $(wildcard bench/*/variants/standard*_gcc.c)
FOR_OTHER_COMPILERS := $(if $(filter gcc,$(COMPILER_FAMILY)),$(FOR_GCC:%_gcc.c=%.c),$(FOR_GCC))

common_sources = $(if $(filter undefined,$(origin $1_COMMON)),$(COMMON),$($1_COMMON))
own_sources = $(filter $(ALL_SOURCES),$(wildcard $(folder:%=%/*) $(folder:%=%/variants/*)))
in_folder = $(if $(OWN),$(patsubst bench/$1/%,$(folder)/%,$2),$2)
sources = $(filter-out $(FOR_OTHER_COMPILERS) $($1_WITHOUT),$(sort $(own_sources) \
    $(call language_sources,$(own_sources)) $(if $($1_MPI),$(wildcard common/mpi/*.c)) \
    $(common_sources) $(call in_folder,$1,$($1_SOURCES) $($1_TYPED))))
is_typed = $(if $($1_UNTYPED),, \
    $(or $(findstring /variants/,$2),$(filter $2,$(call in_folder,$1,$($1_TYPED)))))
sees_mpi = $(and $($1_MPI),$(filter $(addsuffix /%,$(folder)) common/mpi/% $($1_MPI_SOURCES),$2))
is_openacc = $(and $(OPENACC_FLAGS),$(filter openacc%,$(notdir $2)))
kind = $(if $($1_PLAIN),plain,$(if $(is_openacc),acc,$(if $(sees_mpi),mpi,omp)))
objects_of = $(foreach source,$2,$(addprefix \
    $(BUILD)/obj/$(call kind,$1,$(source))/$(call stem,$(source)), \
    $(if $(strip $(call is_typed,$1,$(source))),.f32.o .f64.o,.o)))
objects = $(call objects_of,$1,$(sources))
runtime_flags = $(if $($1_PLAIN),,$(omp_FLAGS) $(LINK_FLAGS))

# GCC puts OpenMP or OpenACC kernels in an image, never both, so it links OpenACC's as a library.
acc_objects = $(if $(OPENACC_LIBRARY_FLAGS),$(filter $(BUILD)/obj/acc/%,$(objects)))
acc_sources = $(foreach source,$(sources),$(if $(filter openacc%,$(notdir $(source))),$(source)))
acc_library = $(if $(acc_objects),$(OUT)/lib/lib$1-openacc.so)

own_library = $(patsubst %.c,$(OUT)/lib/lib$1-%.so,$(notdir $2))
libraries = $(acc_library) $(call own_library,$1,$($1_SEPARATE))
in_libraries = $(acc_objects) $(call objects_of,$1,$($1_SEPARATE))
apart_sources = $(foreach source,$(sources),$(if $(strip $(call is_apart,$(source))),$(source)))
kernels = $(libraries) $(filter-out $(in_libraries),$(call objects_of,$1,$(apart_sources)))
linker = $(SALVAGE) link "$(CC) $(PIC_FLAGS)" '$(strip $(kernels))' \
    '$(call objects_of,$1,$($1_TRIED))' --
# This makes the program's build ID change with its kernels' libraries.
fingerprint = $(if $($1_SEPARATE),-Wl$(comma)--build-id=0x$$(cat $^ | sha1sum | cut -c-40))
archived = $(call objects_of,$1,$($1_ARCHIVED))
archive = $(if $(archived),$(OUT)/obj/lib$1.a)

# Arguments: the program, and one of its NAME_SEPARATE.
define library_rule
$(own_library): $(call objects_of,$1,$2 $($1_SOURCES)) $(archive)
	@$$(call announce,LD,$$(@F))
	$(QUIETLY)$(call limited,$2) $$(call salvaged,$2) $$(CC) $$(CFLAGS) -shared -Wl,-soname,$$(@F) \
	    $$^ $$(call runtime_flags,$1) $$(USER_FLAGS) $$(LDLIBS) -o $$@ \
	    && times >$(OUT)/obj/$$(@F).times
endef

# The list of objects is recorded so that removing a source links the program again. The link goes
# to another name first, so that nobody runs half a program.
define program_rule
$(call record,$(OUT)/obj/$1.objects,$(objects))
$(order_fortran)
$(OUT)/lib/lib$1-openacc.so: $(acc_objects) $(OUT)/obj/$1.objects
	@$$(call announce,LD,$$(@F))
	$(QUIETLY)$$(call salvaged,$(firstword $(acc_sources))) \
	    $$(CC) $$(CFLAGS) -Wl,-soname,$$(@F) $(acc_objects) \
	    $$(acc_FLAGS) $$(OPENACC_LIBRARY_FLAGS) $$(USER_FLAGS) -o $$@
$(OUT)/obj/lib$1.a: $(archived)
	$(QUIETLY)rm -f $$@ && ar qcs $$@ $$^
$(OUT)/$1: $(filter-out $(in_libraries),$(objects)) $(libraries) $(archive) $(OUT)/obj/$1.objects
	@$$(call announce,LD,$1)
	$(QUIETLY)$$(call linker,$1) \
	    $$(call compiler,$(own_sources)) $$(call language_flags,$(own_sources)) \
	    $$(LDFLAGS) $$(filter %.o %.so %.a,$$^) $$(call runtime_flags,$1) $$(USER_FLAGS) \
	    $(if $($1_MPI),$$(MPI_LIBS)) $$($1_LDLIBS) $$(call language_libraries,$(own_sources)) \
	    $$(call fingerprint,$1) $$(LDLIBS) -o $(OUT)/obj/$1.new
	@mv -f $(OUT)/obj/$1.new $$@
$(basename $(wildcard $(addsuffix .failed,$(objects) $(libraries)))): again
-include $(patsubst %.o,%.d,$(objects) $(archived))
endef

$(foreach name,$(BUILDABLE),$(eval $(call program_rule,$(name))) \
    $(foreach source,$($(name)_SEPARATE),$(eval $(call library_rule,$(name),$(source)))))

# For a compiler that can't link.
objects: $(foreach name,$(WANTED),$(call objects,$(name)))
	@:

# --- The library that `make install` ships. ---

.PHONY: library
library: $(BUILD)/obj/liboffbench.a
	@:

LIBRARY_OBJECTS := $(call objects_of,,$(COMMON) $(wildcard common/fortran/*.c))
$(BUILD)/obj/liboffbench.a: $(LIBRARY_OBJECTS)
	@$(call announce,AR,$(@F))
	$(QUIETLY)rm -f $@ && ar qcs $@ $^
-include $(LIBRARY_OBJECTS:.o=.d)
