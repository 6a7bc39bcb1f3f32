"""Import this before NumPy, which reads these as it loads."""

import os

# They hold the peers' BLAS to older kernels.
os.environ.pop("OPENBLAS_CORETYPE", None)
os.environ.pop("OPENBLAS_L2_SIZE", None)
