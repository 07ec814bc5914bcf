"""`python -m tieout`."""

from tieout.cli.main import main

raise SystemExit(main())
