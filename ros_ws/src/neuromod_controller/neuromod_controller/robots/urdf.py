"""A URDF as links with places and shapes, with every joint at zero."""

import contextlib
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

import numpy as np
from numpy.typing import NDArray
from transforms3d.euler import euler2mat

from neuromod_controller.robots.packages import Packages
from neuromod_core.errors import InputError, blaming

type Array = NDArray[np.float64]
_CIRCLE = np.exp(1j * np.linspace(0, math.tau, 72, endpoint=False))
_STL_TRIANGLE = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("colour", "<u2")])


def numbers(element: Element | None, attribute: str, default: str = "") -> Array:
    """Read an attribute that holds as many numbers as `default`, or else one."""
    text = (element is not None and element.get(attribute, "").strip()) or default
    count = len(default.split()) or 1
    try:
        found = np.array(text.replace(",", " ").split(), float).reshape(count)
    except ValueError:
        found = np.array([np.nan])
    if not np.isfinite(found).all():
        wanted = f"{count} numbers" if count > 1 else "a number"
        raise InputError(f'{attribute}="{text:.40}" should be {wanted}')
    return found


def pose_of(xyz: Any, rpy: Any) -> Array:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = euler2mat(*rpy), xyz
    return pose


def _origin(element: Element) -> Array:
    origin = element.find("origin")
    return pose_of(numbers(origin, "xyz", "0 0 0"), numbers(origin, "rpy", "0 0 0"))


def placed(points: Array, pose: Array) -> Array:
    return points @ pose[:3, :3].T + pose[:3, 3]


def corners(size: Array) -> Array:
    return np.array(list(product((-0.5, 0.5), repeat=3))) * size


class Shape(NamedTuple):
    kind: str  # box, cylinder, sphere or mesh
    pose: Array
    points: Array  # on its outline; none for a mesh that cannot be read
    radius_m: float = 0


@dataclass(eq=False)
class Link:
    """A link with the joint that it hangs from. `pose` is in the base frame."""

    name: str
    element: Element
    description: "Description"
    joint: Element = field(default_factory=lambda: Element("joint", name="", type="fixed"))
    parent: "Link | None" = None
    children: list["Link"] = field(default_factory=list)
    pose: Array = field(default_factory=lambda: np.eye(4))

    @property
    def position(self) -> Array:
        return self.pose[:3, 3]

    @property
    def joint_name(self) -> str:
        return self.joint.get("name", "")

    @property
    def joint_type(self) -> str:
        return self.joint.get("type", "fixed").strip().lower()

    @property
    def axis(self) -> Array:
        """The joint's unit axis in the base frame."""
        with blaming(f"joint {self.joint_name}"):
            axis = self.pose[:3, :3] @ numbers(self.joint.find("axis"), "xyz", "1 0 0")
        return axis / (np.linalg.norm(axis) or 1)

    @property
    def mass_kg(self) -> float:
        with blaming(f"link {self.name}: mass"):
            return float(numbers(self.element.find("inertial/mass"), "value", "0")[0])

    def inertia(self) -> tuple[Array, Array]:
        """Return the pose of the centre of mass, and the moments about its axes per kilogram."""
        inertial = self.element.find("inertial")
        if inertial is None or self.mass_kg <= 0:
            return self.pose, np.zeros(3)
        with blaming(f"link {self.name}: inertia"):
            moments = [numbers(inertial.find("inertia"), f"i{a}{a}", "0")[0] for a in "xyz"]
            return self.pose @ _origin(inertial), np.array(moments) / self.mass_kg

    def is_named(self, pattern: str) -> bool:
        """Does the link's or its joint's name match, without a namespace or a shared prefix?"""
        names = (name.rpartition("/")[2] for name in (self.name, self.joint_name))
        own = (name.removeprefix(self.description.prefix) for name in names)
        return any(re.search(pattern, name, re.IGNORECASE) for name in own)

    def ancestors(self) -> Iterator["Link"]:
        link = self
        while link.parent:
            link = link.parent
            yield link

    def rigid_group(self) -> list["Link"]:
        """Return the link and all that are fixed beneath it."""
        group = [self]
        for link in group:
            group += [child for child in link.children if child.joint_type == "fixed"]
        return group

    @cached_property
    def shapes(self) -> list[Shape]:
        """The collision shapes, and the visual ones too unless those tell the whole outline."""
        with blaming(f"link {self.name}"):
            shapes = list(self._shapes("collision"))
            is_whole = shapes and all(len(shape.points) for shape in shapes)
            return shapes if is_whole else [*shapes, *self._shapes("visual")]

    def _shapes(self, tag: str) -> Iterator[Shape]:
        for holder in self.element.findall(tag):
            pose = self.pose @ _origin(holder)
            for form in holder.findall("geometry/*"):
                radius = 0.0
                if form.tag == "box":
                    points = corners(numbers(form, "size", "0 0 0"))
                elif form.tag in ("cylinder", "capsule", "sphere"):
                    radius = float(numbers(form, "radius")[0])
                    points = _round_outline(form, radius)
                else:
                    points = self.description.mesh(form.get("filename", ""))
                    points = points * numbers(form, "scale", "1 1 1") if len(points) else points
                yield Shape(form.tag, pose, placed(points, pose), radius)


def _round_outline(form: Element, radius: float) -> Array:
    ring = np.transpose([_CIRCLE.real, _CIRCLE.imag, 0 * _CIRCLE.real]) * radius
    if form.tag == "sphere":
        return np.vstack([np.roll(ring, turn, axis=1) for turn in range(3)])
    half = np.array([0, 0, numbers(form, "length", "0")[0] / 2])
    return np.vstack([ring - half, ring + half])


class Description:
    """The links of a robot, parents first. `root` keeps the Gazebo and control tags."""

    def __init__(self, root: Element, path: Path, packages: Packages) -> None:
        self.root, self.path, self.packages = root, path, packages
        if root.tag != "robot":
            raise InputError(f"starts with <{root.tag}>, not <robot>; give a URDF or xacro file")
        named = {e.get("name", ""): Link(e.get("name", ""), e, self) for e in root.findall("link")}
        if not named:
            raise InputError("has no links; give the top-level file, which uses the macros")
        for joint in root.findall("joint"):
            _connect(joint, named)
        self.links = max(
            (_tree(link) for link in named.values() if not link.parent), key=len, default=[]
        )
        if not self.links:
            raise InputError("its joints form a loop; a URDF is a tree")
        bases = [link for end in ("base_footprint", "base_link") for link in self._ending(end)]
        self.base = bases[0] if bases else self.links[0]
        self.prefix = re.sub(r"^.*/|base_(footprint|link)$", "", self.base.name) if bases else ""
        self.move_frame(self.base.pose)

    def _ending(self, end: str) -> list[Link]:
        """Return the links so named that carry most of the robot, unlike an arm's own base."""
        named = (link for link in self.links if link.name.lower().endswith(end))
        return [link for link in named if len(list(link.ancestors())) <= 2]

    @cached_property
    def lowest_m(self) -> float:
        """The height of the lowest point, in the base frame."""
        shapes = (shape for link in self.links for shape in link.shapes)
        return min((s.points[:, 2].min() for s in shapes if len(s.points)), default=0)

    def move_frame(self, origin: Array) -> None:
        """Express every pose in the frame at `origin`."""
        change = np.linalg.inv(origin)
        for link in self.links:
            link.pose = change @ link.pose
            vars(link).pop("shapes", None)

    def mesh(self, address: str) -> Array:
        """Return the corners of an STL mesh; none if it is missing or of another format."""
        parts = re.fullmatch(r"(?:package://([^/]*)/|file://)?(.*\.stl)", address, re.IGNORECASE)
        folder = parts and (self.packages.find(parts[1]) if parts[1] else self.path.parent)
        with contextlib.suppress(OSError, ValueError):
            if parts and folder and (folder / parts[2]).is_file():
                return _stl_corners((folder / parts[2]).read_bytes())
        return np.zeros((0, 3))


def _connect(joint: Element, links: dict[str, Link]) -> None:
    ends = [joint.find(tag) for tag in ("parent", "child")]
    parent, child = ("" if end is None else end.get("link", "") for end in ends)
    for name in (parent, child):
        if name not in links:
            raise InputError(f"joint {joint.get('name')}: there is no link '{name}'; add it")
    if links[child].parent is None:
        links[child].joint, links[child].parent = joint, links[parent]
        links[parent].children.append(links[child])


def _tree(root: Link) -> list[Link]:
    links = [root]
    for link in links:
        for child in link.children:
            with blaming(f"joint {child.joint_name}"):
                child.pose = link.pose @ _origin(child.joint)
        links += link.children
    return links


def _stl_corners(content: bytes) -> Array:
    count = int.from_bytes(content[80:84], "little")
    if len(content) == 84 + count * _STL_TRIANGLE.itemsize:
        found = np.frombuffer(content, _STL_TRIANGLE, offset=84)["corners"].astype(float)
    else:
        found = np.array(re.findall(rb"vertex\s+(\S+)\s+(\S+)\s+(\S+)", content), float)
    return found.reshape(-1, 3) if np.isfinite(found).all() else np.zeros((0, 3))
