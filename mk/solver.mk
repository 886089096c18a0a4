# $(eval $(call solver,NAME)) in an application's program.mk makes NAME, which needs no MPI, and
# NAME-mpi, which NAME becomes under a launcher.
define solver
$1_UNTYPED = yes
$1_SOURCES += $(wildcard common/solver/*.c)
$1_HELPERS = $1-mpi

ALL_PROGRAMS += $1-mpi
$1-mpi_UNTYPED = yes
$1-mpi_MPI = yes
$1-mpi_SOURCES = $(wildcard bench/$1/*.c bench/$1/variants/*.c common/solver/*.c)
$1-mpi_MPI_SOURCES = common/solver/job.c
endef
