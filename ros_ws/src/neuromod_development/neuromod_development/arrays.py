"""The type of the arrays that pass through this package. Docstrings give their shapes."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
