"""Finding and fetching compilers, libraries and Python."""
