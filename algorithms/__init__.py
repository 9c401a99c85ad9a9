"""All computation. Nothing here draws, or imports Qt."""

import os

# After each product, OpenBLAS's idle threads spin for a tenth of a second, on the cores that the
# next step needs. This makes it 2²² cycles. It counts only if NumPy has not been imported yet.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "22")
