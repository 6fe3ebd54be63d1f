"""For scripts that import the package's transport module."""

import sys

globals().update(vars(sys.modules["phone_harness.helpers"].transport))
