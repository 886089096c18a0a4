"""What `run --budget` asks of `compare`."""

from offbench.compare.within import compared_in as compared_in
