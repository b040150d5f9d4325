"""`python -m leukostation_ui` is the `leukostation` command."""

from leukostation_ui.cli import main

raise SystemExit(main())
