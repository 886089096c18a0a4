# Builds the CUDA references into $(OUT)/liboffbench-cuda.so, which serves every config.
# Set-up passes OUT, NVCC, ARCH and, where only some are wanted, PROGRAMS.
#
# Each bench/NAME/cuda/*.cu is compiled twice, with -DREAL_BITS=32 and 64, apart from a whole
# application's solve.cu. One that fails costs only its own variants:
# set-up makes `objects`, and then `library` of those that there are.

MAKEFLAGS += --no-builtin-rules --no-builtin-variables
.DELETE_ON_ERROR:

comma := ,
NUMBERS := $(patsubst sm_%,%,$(subst $(comma), ,$(ARCH)))
# Machine code for each GPU, and PTX from which the driver makes it for later ones.
CODE := $(foreach n,$(NUMBERS),-gencode=arch=compute_$n,code=sm_$n) \
    $(foreach n,$(lastword $(NUMBERS)),-gencode=arch=compute_$n,code=compute_$n)
FLAGS := -std=c++17 -O3 -I. $(CODE) -Wno-deprecated-gpu-targets -Xcompiler=-fPIC,-Wall \
    $(if $(filter 1,$(WERROR)),-Werror=all-warnings)

sources = $(wildcard $(1:%=bench/%/cuda/*.cu))
typed = $(patsubst %.cu,$(OUT)/%.o,$(filter %/solve.cu,$(sources))) \
    $(foreach bits,32 64,$(patsubst %.cu,$(OUT)/%.f$(bits).o,$(filter-out %/solve.cu,$(sources))))
SUPPORT := $(patsubst %.cu,$(OUT)/%.o,$(wildcard common/application/cuda/*.cu))
EVERY := $(SUPPORT) $(call typed,*)

.PHONY: objects library
objects: $(SUPPORT) $(call typed,$(or $(PROGRAMS),*))
	@:

library: $(OUT)/liboffbench-cuda.so
	@:

define object_rule
$(OUT)/%$1: %.cu mk/references.mk
	@echo '  CC cuda-references $$<$(2:%= %)' && mkdir -p $$(@D) && rm -f $$@
	$(if $(filter 1,$(V)),,@)"$(NVCC)" $(FLAGS) $2 \
	    -MMD -MP -MF $$(@:.o=.d) -MT $$@ -c $$< -o $$@
endef
$(eval $(call object_rule,.f32.o,-DREAL_BITS=32))
$(eval $(call object_rule,.f64.o,-DREAL_BITS=64))
$(eval $(call object_rule,.o))
-include $(EVERY:.o=.d)

# The list is recorded so that losing an object links the library again. CUDA's runtime is inside it,
# so that a node needs no toolkit.
BUILT := $(sort $(SUPPORT) $(wildcard $(EVERY)))
$(shell mkdir -p $(OUT))
ifneq ($(BUILT),$(file <$(OUT)/objects))
    $(file >$(OUT)/objects,$(BUILT))
endif

# The library also holds the objects of earlier builds, so any of those that now fails must go first.
objects: $(BUILT)

$(OUT)/liboffbench-cuda.so: $(BUILT) $(OUT)/objects
	@echo '  LD cuda-references $(@F)'
	$(if $(filter 1,$(V)),,@)"$(NVCC)" $(CODE) -Wno-deprecated-gpu-targets \
	    -shared -Xcompiler=-s -Xlinker=--exclude-libs=ALL $(BUILT) -o $@.new
	@mv -f $@.new $@
