# Builds $(OUT)/liboffbench-trace.so, which `trace`, `time` and `tune` preload, and the library that
# `trace --check` preloads with it. Set-up passes OUT and CC.
#
# They go into programs from any compiler, so they need only the C library, and export only hooks.

MAKEFLAGS += --no-builtin-rules --no-builtin-variables
.DELETE_ON_ERROR:

HEAP := tools/trace/heap/heap.c
SOURCES := $(filter-out $(HEAP),$(wildcard tools/trace/*/*.c)) \
    $(addprefix common/base/,allocate.c launcher.c message.c text.c) \
    $(addprefix common/device/,affinity.c image_files.c) \
    $(addprefix common/vendor/,cuda.c cupti_api.c library.c nvml.c)
HEADERS := $(wildcard tools/trace/*/*.h common/base/*.h common/base/*.def common/vendor/*.h) \
    $(addprefix common/device/,affinity.h image_files.h)
FLAGS := -std=c11 -O2 -I. -D_GNU_SOURCE -Wall -Wextra -Wno-missing-field-initializers \
    $(if $(filter 1,$(WERROR)),-Werror) -fPIC -fvisibility=hidden -shared -Wl,-z,defs,-z,nodelete

.PHONY: library
library: $(OUT)/liboffbench-trace.so $(OUT)/liboffbench-heap.so
	@:

$(OUT)/liboffbench-trace.so: $(SOURCES)
$(OUT)/liboffbench-heap.so: $(HEAP)
$(OUT)/%.so: $(HEADERS) mk/tracer.mk
	@echo '  LD tracer $(@F)' && mkdir -p $(@D)
	$(if $(filter 1,$(V)),,@)"$(CC)" $(FLAGS) $(filter %.c,$^) -pthread -ldl -lm -o $@.new
	@mv -f $@.new $@
