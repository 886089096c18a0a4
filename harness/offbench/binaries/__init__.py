"""Reading executables: ELF, device images, PTX and the names of kernels."""
