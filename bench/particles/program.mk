# This also builds particles-mpi, for which it sets particles-mpi_MPI.
include mk/solver.mk
$(eval $(call solver,particles))
