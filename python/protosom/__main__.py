"""`python -m protosom`, which is the same as the command `protosom`."""

import sys

from protosom._cli import main

sys.exit(main())
