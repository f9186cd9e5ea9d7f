"""Single pixels of a camera that looks straight ahead.

A pixel's *gaze* is the tangents of its angles from the optical axis: to the left, and up.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_core.interface import Interface
from neuromod_core.lanes import Value, stack
from neuromod_core.robot import Camera


def field_radii(interface: Interface) -> NDArray[np.float64]:
    """Return how far from the axis the genes may turn the gaze of each pixel that they place."""
    return np.tan(np.radians([pixel.field_deg / 2 for pixel in interface.placed_pixels]))


def gaze_of(interface: Interface, placed: Value) -> Value:
    """Return the gaze [2, pixel] of all pixels, given that of those which genes place."""
    columns = iter(placed.reshape(2, len(interface.placed_pixels)).T)
    return stack(pixel.at or next(columns) for pixel in interface.pixels).T


def gaze_of_image(camera: Camera, height: int, width: int) -> NDArray[np.float64]:
    """Return the gaze [2, row, column] of a whole image."""
    rows, columns = np.indices((height, width))
    return np.array([(width - 1) / 2 - columns, (height - 1) / 2 - rows]) / _focal(camera, width)


def sample(image: NDArray[Any], gaze: NDArray[Any], camera: Camera) -> NDArray[np.float32]:
    """Return each pixel's brightness, 0 to 1, in an image [row, column] or [row, column, colour].

    Whole numbers run to their type's greatest, and floats to 1. Beyond the image is its edge.
    """
    height, width = image.shape[:2]
    left, up = gaze * _focal(camera, width)
    rows = np.clip(height / 2 - up, 0, height - 1).astype(int)
    columns = np.clip(width / 2 - left, 0, width - 1).astype(int)
    grey = np.atleast_3d(image)[rows, columns, :3].mean(axis=1)
    white = 1 if image.dtype.kind == "f" else np.iinfo(image.dtype).max
    return (grey / white).astype(np.float32)


def _focal(camera: Camera, width: int) -> float:
    """The focal length, in pixels."""
    return width / 2 / math.tan(math.radians(camera.field_of_view_deg / 2))
