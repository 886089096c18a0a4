"""Reading executables: ELF, device images, PTX, line tables and the names of kernels."""
