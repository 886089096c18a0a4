# This also builds cg-mpi, for which it sets cg-mpi_MPI.
include mk/solver.mk
$(eval $(call solver,cg))
