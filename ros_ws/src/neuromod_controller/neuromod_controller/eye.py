"""From an Image message to a controller's pixels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from neuromod_controller.feed import Feed, NoInput
from neuromod_controller.senses import IMAGE, Sense
from neuromod_core.camera import sample
from neuromod_core.interface import Interface
from neuromod_core.robot import Camera

# Bytes per channel, channels per pixel, and those that hold brightness.
_ENCODINGS = {
    **dict.fromkeys(("mono8", "8uc1"), (1, 1, slice(1))),
    **dict.fromkeys(("mono16", "16uc1"), (2, 1, slice(1))),
    **dict.fromkeys(("rgb8", "bgr8", "8uc3"), (1, 3, slice(3))),
    **dict.fromkeys(("rgba8", "bgra8", "8uc4"), (1, 4, slice(3))),
    **dict.fromkeys(("rgb16", "bgr16"), (2, 3, slice(3))),
    **dict.fromkeys(("yuv422", "uyvy"), (1, 2, slice(1, 2))),
    **dict.fromkeys(("yuv422_yuy2", "yuyv"), (1, 2, slice(1))),
    **dict.fromkeys(("nv21", "nv24"), (1, 1, slice(1))),  # brightness is the first plane
}


class Eye(Sense):
    """`gaze` says where the pixels look. It is the agent's, whose genes may place them."""

    def __init__(self, interface: Interface, camera: Camera) -> None:
        self.names = [pixel.name for pixel in interface.pixels]
        self.feeds, self._camera = [Feed(camera.topic, IMAGE)], camera
        self.gaze = np.zeros((2, len(self.names)), np.float32)

    def read(self) -> NDArray[np.float32]:
        return sample(self._picture(self.feeds[0].message), self.gaze, self._camera)

    def _picture(self, image: Any) -> NDArray[Any]:
        """Return a view [row, column, channel] of the message's own bytes."""
        topic = self._camera.topic
        if image.encoding.lower() not in _ENCODINGS:
            raise NoInput(f"{topic} is encoded as {image.encoding!r:.30}; publish mono8 or rgb8")
        size, channels, bright = _ENCODINGS[image.encoding.lower()]
        pixel_bytes = size * channels
        rows_fit = 0 < image.width * pixel_bytes <= image.step
        if not (rows_fit and 0 < image.height * image.step <= len(image.data)):
            raise NoInput(f"{topic} holds fewer bytes than its width and height need")
        return np.ndarray(
            (image.height, image.width, channels),
            f"{'>' if image.is_bigendian else '<'}u{size}",
            image.data,
            strides=(image.step, pixel_bytes, size),
        )[..., bright]
