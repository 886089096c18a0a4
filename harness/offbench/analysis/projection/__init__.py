"""A model of SUMMA on many GPUs, and which MPI rows may feed it."""
