footprint_STRICT = yes
footprint_CFLAGS = $(if $(OPENACC_FLAGS),-DOFFBENCH_OPENACC)
footprint_APART = $(addprefix bench/footprint/,map_before_select.c not_present.c openacc.c pool.c)

# Under a launcher, footprint becomes this twin. So it needs no MPI itself.
ALL_PROGRAMS += footprint-mpi
footprint-mpi_MPI = yes
footprint-mpi_MPI_SOURCES = bench/footprint/mpi/main.c
footprint-mpi_SOURCES = $(footprint-mpi_MPI_SOURCES) \
    $(addprefix bench/footprint/,block.c steps.c openmp.c rows.c stray.c trace.c)
footprint_HELPERS = footprint-mpi
