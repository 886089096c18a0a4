# GCC, offloading to NVIDIA GPUs. It embeds PTX, which the driver compiles for the GPU at start-up.
COMPILERS = gcc gcc-16 gcc-15 gcc-14 gcc-13 gcc-12
COMPILER_FAMILY = gcc
OLDEST_GCC = 12
FETCHED = gcc-nvptx
DLOPENED = libgomp-plugin-nvptx.so.1
DEFAULT_ARCH = sm_80,sm_90

# PTX also runs on every later GPU, so take the newest ISA of GCC 12 that all of ARCH can run.
# GCC's own default is one that CUDA 13's ptxas refuses.
ISA = $(firstword $(if $(filter sm_53 sm_6%,$(ARCHS)),sm_53) \
    $(if $(filter sm_70 sm_72,$(ARCHS)),sm_70) $(filter sm_75,$(ARCHS)) sm_80)

# Ubuntu turns on two kinds of hardening that NVPTX lacks.
NVPTX = -foffload=nvptx-none -foffload-options=nvptx-none=-misa=$(ISA) \
    -fcf-protection=none -fno-stack-protector
OPENMP_FLAGS = -fopenmp $(NVPTX)
OPENACC_FLAGS = -fopenacc $(NVPTX) -Wno-unknown-pragmas

# Lets `simd` lanes run inline PTX, and says whether that has tensor cores.
override TOOLCHAIN_FLAGS += -DOFFBENCH_SIMD_PTX $(if $(filter sm_80,$(ISA)),-DOFFBENCH_SIMD_MMA)

# The table of kernels is read-only and holds addresses, which position-independent code warns of.
# Array and user-defined reductions need the GPU's libatomic.
LINK_FLAGS = -no-pie -foffload-options=nvptx-none=-lm -foffload-options=nvptx-none=-latomic
FORTRAN_LINK_FLAGS = -foffload-options=nvptx-none=-lgfortran
OPENACC_LIBRARY_FLAGS = -shared -Wl,-z,notext
