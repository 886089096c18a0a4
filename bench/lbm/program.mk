# This also builds lbm-mpi, for which it sets lbm-mpi_MPI.
include mk/solver.mk
$(eval $(call solver,lbm))
