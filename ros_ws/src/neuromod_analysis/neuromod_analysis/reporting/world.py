"""Pictures of the world, with the path of one episode."""

from collections.abc import Sequence

import numpy as np

from neuromod_analysis import drawing
from neuromod_analysis.dynamics.system import Array
from neuromod_analysis.picture import INK, ORANGE, PAPER, Frames, Picture, blend, trails
from neuromod_evolution.recording import Frame, Recording
from sim_world.outlines import solids
from sim_world.scene import Box

FLOOR, WALL = "#fbfaf6", "#c9d0d9"
_MOST_BOXES, _MOST_RAYS, _MOST_POINTS = 300, 20, 800


def framing(recordings: Sequence[Recording], width: float, height: float) -> Box:
    """Return a view of this shape that holds the paths and the markers, with room around them."""
    first = recordings[0]
    whole = np.reshape(drawing.view_of(first), (2, 2))
    boxes, discs = solids((m.shape for m in first.frames[0].markers), Box(*whole.ravel()))
    seen = np.vstack([*map(drawing.places, recordings), boxes.reshape(-1, 2), discs[:, :2]])
    room = 5 * first.task.robot.radius_m / first.task.unit_m
    part = np.clip([seen.min(0) - room, seen.max(0) + room], *whole)
    low, high = whole if np.ptp(part, axis=0).prod() > 0.5 * np.ptp(whole, axis=0).prod() else part
    half = np.array([width, height]) * max((high - low) / [width, height]) / 2
    return Box(*((low + high) / 2 - half), *((low + high) / 2 + half))


class WorldPicture(Picture):
    """The scene of a recording, onto which its path and its robot can be drawn."""

    def __init__(self, recording: Recording, view: Box, width: float, height: float) -> None:
        super().__init__(width, height)
        self.recording, self.view, self.zoom = recording, view, width / (view.right - view.left)
        self.box(0, 0, width, height, fill=WALL)
        whole = drawing.view_of(recording)
        self.path(self._outlines(np.array([whole])), fill=FLOOR)
        boxes, discs = solids(recording.scene, whole)
        if len(boxes) > _MOST_BOXES:
            self._paint(boxes, whole)
        else:
            self.path(self._outlines(boxes), fill=WALL, stroke=WALL, stroke_width=0.6)
        for x, y, radius in self._circles(discs):
            self.circle(x, y, radius, fill=WALL)

    def _pixels(self, points: Array) -> Array:
        return (points - [self.view.left, self.view.top]) * [self.zoom, -self.zoom]

    def _outlines(self, boxes: Array) -> str:
        return trails(self._pixels(boxes[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]), closed=True)

    def _circles(self, discs: Array) -> Array:
        return np.concatenate([self._pixels(discs[..., :2]), discs[..., 2:] * self.zoom], -1)

    def _paint(self, boxes: Array, whole: Box) -> None:
        """A detailed map is far smaller as a raster."""
        solid = np.ones((2 * int(self.height), 2 * int(self.width)))
        corners = 2 * self._pixels(np.vstack([whole, boxes])[:, [[0, 3], [2, 1]]])
        edges = np.stack([np.floor(corners[:, 0]), np.ceil(corners[:, 1])], 1).clip(0).astype(int)
        for number, ((left, top), (right, bottom)) in enumerate(edges.tolist()):
            solid[top:bottom, left:right] = number > 0
        self.raster(blend((FLOOR, WALL), solid), 0, 0, self.width, self.height)

    def draw_markers(self, frames: Sequence[Frame]) -> None:
        for over_time in zip(*(frame.markers for frame in frames), strict=True):
            label, colour = over_time[0].label, over_time[0].colour
            boxes, discs = zip(*(solids([m.shape], self.view) for m in over_time), strict=True)
            if len(boxes[0]):
                self.path(Frames(map(self._outlines, boxes)), label, fill=colour, opacity=0.85)
            for x, y, radius in self._circles(np.array(discs)).transpose(1, 2, 0).round(1).tolist():
                self.circle(Frames(x), Frames(y), Frames(radius), label, fill=colour, opacity=0.7)

    def draw_path(self, colour: str, opacity: float = 1) -> None:
        stride = len(self.recording.poses) // _MOST_POINTS + 1
        pieces = [piece for piece in drawing.path_pieces(self.recording) if len(piece)]
        thinned = (self._pixels(np.vstack([piece[::stride], piece[-1]])) for piece in pieces)
        outline = "".join(trails(piece[None]) for piece in thinned)
        self.path(outline, stroke=colour, stroke_width=1.8, opacity=opacity)
        x, y = self._pixels(pieces[0][0])
        self.circle(x, y, 2.5, "start", fill=PAPER, stroke=colour)

    def draw_robot(self, frames: Sequence[Frame], colour: str, *, rays: bool) -> None:
        recording, places = self.recording, drawing.places(self.recording)
        beams, bodies, noses = Frames(), Frames(), Frames()
        for frame in frames:
            place = places[frame.step]
            rim = self._pixels(drawing.footprint(recording, frame, place))
            bodies.append(trails(rim[None, :: 1 + len(rim) // 16], closed=True))
            noses.append(trails([[self._pixels(place), rim[0]]]))
            hits = np.stack(drawing.rays(recording, frame, place), 1)
            beams.append(trails(self._pixels(hits[:: len(hits) // _MOST_RAYS + 1])))
        if rays:
            self.path(beams, stroke=ORANGE, stroke_width=1.2, opacity=0.7)
        self.path(bodies, fill=colour, stroke=INK, stroke_width=0.8)
        self.path(noses, stroke=PAPER, stroke_width=1.6)
