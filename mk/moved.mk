# Where each common/NAME.h and common/NAME.c of release 0.1.0 is now. A program in bench/ that names
# the old paths builds unchanged: the build writes a forwarding header for each.
MOVED = \
    allocate:common/base/allocate \
    build:common/base/build \
    bytes:common/base/bytes \
    check:common/driver/check \
    child:common/driver/child \
    compiler:common/base/compiler \
    cpu:common/device/cpu \
    csv:common/output/csv \
    cublas:bench/matmul/libraries/cublas \
    cuda:common/vendor/cuda \
    device:common/device/device \
    device_memory:common/device/copies:common/output/results \
    element:common/base/element \
    host_memory:common/memory/host_buffer \
    lanes:common/device/lanes \
    launcher:common/base/launcher \
    library:common/vendor/library \
    mapped:common/device/mapping \
    memory:common/memory/free \
    message:common/base/message \
    nvml:common/vendor/nvml \
    openblas:bench/matmul/libraries/openblas \
    options:common/driver/options \
    product:bench/matmul/product/product \
    product_check:bench/matmul/product/check \
    proof:common/device/proof \
    random:common/base/random \
    real:common/base/real \
    results:common/output/results:common/output/columns \
    table:common/output/table \
    text:common/base/text \
    timing:common/driver/sampling \
    usage:common/memory/held

old_name = $(firstword $(subst :, ,$1))
new_files = $(wildcard $(addsuffix $2,$(wordlist 2,9,$(subst :, ,$1))))

# A list of sources, with each old path replaced.
relocated = $(foreach source,$1,$(or $(wildcard $(source)), \
    $(call new_files,$(filter $(source:common/%.c=%):%,$(MOVED)),.c),$(source)))

MOVED_SOURCES := $(foreach row,$(MOVED),$(call new_files,$(row),.c))
FORWARDING := $(BUILD)/obj/forwarding

define include_line
#include "$1"

endef

$(shell mkdir -p $(FORWARDING)/common)
$(foreach row,$(MOVED),$(call record,$(FORWARDING)/common/$(call old_name,$(row)).h, \
    $(foreach header,$(call new_files,$(row),.h),$(call include_line,$(header)))))
