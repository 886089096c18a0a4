"""`offbench trace`: what a user's own program did on the GPU."""
