"""Starts `python -m offbench.build`. It runs under Python 3.6 too."""

import sys

from offbench.toolchains import interpreter

interpreter.require_newer(["-m", "offbench.build", *sys.argv[1:]])

from offbench.build.verbs import main  # noqa: E402

sys.exit(main())
