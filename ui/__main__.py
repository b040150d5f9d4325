"""`python -m leukostation_ui` is the `leukostation` command, and so is the bundle."""

from multiprocessing import freeze_support

from leukostation_ui.cli import main

# The progress bar's lock starts a helper process, which in the bundle is this same program.
freeze_support()
raise SystemExit(main())
