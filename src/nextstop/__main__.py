"""`python -m nextstop`."""

import sys

from nextstop.cli.app import main

sys.exit(main())
