features_UNTYPED = yes
features_CFLAGS = -DREAL_BITS=64 $(if $(features_SEPARATE),$(PIC_FLAGS))
features_TRIED = $(wildcard bench/features/variants/*.c)
features_SOURCES = bench/features/callees/other_file.c
features_ARCHIVED = bench/features/callees/static_library.c

# Clang optimises an image as a whole. One nested `parallel` or indirect call would change the code
# of every kernel there, and Clang 19 did not finish linking them all together in nine minutes.
features_SEPARATE = $(if $(filter clang,$(COMPILER_FAMILY)),$(features_TRIED))
