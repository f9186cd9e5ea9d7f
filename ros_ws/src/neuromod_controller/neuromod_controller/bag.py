"""Read ROS 2 bags (mcap, db3) and ROS 1 bags as a stream, without ROS."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple, Self

from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from neuromod_core.errors import InputError

TRANSFORMS = "tf2_msgs/msg/TFMessage"
_RENAMED = {"tf/msg/tfMessage": TRANSFORMS}
_RANGE = "sensor_msgs/msg/Range"
_CHUNKS_AT_ONCE = 16


class Recorded(NamedTuple):
    topic: str
    time_s: float  # when the recorder got it, from the start of the bag
    message: Any


class Bag:
    """A bag's folder or a lone file. Only standard types are read, so vendors' do no harm."""

    def __init__(self, path: Path) -> None:
        self.path, self._stack = path, ExitStack()
        parts = _parts(path)
        self._is_ros1 = parts[0].suffix.lower() == ".bag"
        with self._blaming_damage(), ExitStack() as stack:
            kind: Any = _Ros1Reader if self._is_ros1 else rosbag2.Reader
            self._readers = [stack.enter_context(kind(part)) for part in parts]
            self._start_ns = min(reader.start_time for reader in self._readers)
            end_ns = max(reader.end_time for reader in self._readers)
            self.duration_s: float = max(end_ns - self._start_ns, 0) / 1e9
            self._filled = {
                (topic, _kind(connection))
                for reader in self._readers
                for topic, info in reader.topics.items()
                for connection in info.connections
                if info.msgcount
            }
            self._stack = stack.pop_all()
        self._types = get_typestore(Stores.ROS1_NOETIC if self._is_ros1 else Stores.ROS2_JAZZY)
        if TRANSFORMS not in self._types.types:
            definition = "geometry_msgs/TransformStamped[] transforms"
            self._types.register(get_types_from_msg(definition, TRANSFORMS))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self._stack.close()

    def topics(self, *kinds: str) -> list[str]:
        """Return the topics of these message types that hold any message."""
        return sorted({topic for topic, kind in self._filled if kind in kinds})

    def find(self, usual: str, *kinds: str, beside: str = "") -> str | None:
        """Return the topic `usual`: beside another, at the top, or in the one namespace with it."""
        known, name = self.topics(*kinds), usual.strip("/")
        exact = (f"{beside.rpartition('/')[0]}/{name}", f"/{name}", name)
        ending = [topic for topic in known if topic.endswith(f"/{name}")]
        return next((t for t in exact if t in known), ending[0] if len(ending) == 1 else None)

    def choose(self, given: str | None, usual: str, option: str, *kinds: str) -> str:
        """Return the topic that the user gave as `option`, the usual one, or the only one."""
        known, noun = self.topics(*kinds), kinds[0].rpartition("/")[2]
        if not known:
            raise InputError(f"{self.path}: holds no {noun} messages; record the topic {usual} too")
        for name in [given] if given else [usual, usual.rpartition("/")[2]]:
            for topic in known:
                if topic.strip("/") == name.strip("/"):
                    return topic
        if len(known) == 1 and not given:
            return known[0]
        problem = f"no {noun} on {given}" if given else f"several {noun} topics"
        raise InputError(f"{self.path}: {problem}; choose with {option}: {', '.join(known)}")

    def read(self, topics: Collection[str], *kinds: str) -> Iterator[Recorded]:
        """Yield the messages of these topics and types, in the order of their recording."""
        with self._blaming_damage():
            for reader in self._readers:
                wanted = [c for c in reader.connections if c.topic in topics and _kind(c) in kinds]
                for connection, time_ns, data in reader.messages(wanted) if wanted else ():
                    message = self._decoded(data, _kind(connection))
                    yield Recorded(connection.topic, (time_ns - self._start_ns) / 1e9, message)

    def _decoded(self, data: bytes, kind: str) -> Any:
        if self._is_ros1:
            return self._types.deserialize_ros1(data, kind)
        # Before Jazzy, a Range ended without its variance, which nothing here reads.
        padded = kind == _RANGE and _lacks_variance(data)
        return self._types.deserialize_cdr(bytes(data) + bytes(4) if padded else data, kind)

    @contextmanager
    def _blaming_damage(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # the readers raise whatever the broken bytes lead to
            cause = " ".join(str(error).split()).rstrip(".") or "it is damaged"
            raise InputError(
                f"{self.path}: cannot be read ({cause:.200}); copy it again, or repair a "
                "cut-off recording with `mcap recover` or `rosbag reindex`"
            ) from None


def _kind(connection: Any) -> str:
    return _RENAMED.get(connection.msgtype, connection.msgtype)


def _lacks_variance(data: bytes) -> bool:
    """After 16 bytes come the frame's name and a byte, aligned to 4, and then four floats."""
    name_bytes = int.from_bytes(data[12:16], "little" if data[1] else "big")
    return len(data) == 16 + (name_bytes + 4) // 4 * 4 + 16


def _parts(path: Path) -> list[Path]:
    """Return what the readers must open, in order."""
    if not path.exists():
        raise InputError(f"{path}: no such bag; check the path")
    if path.name == "metadata.yaml":
        return [path.parent]
    if (path / "metadata.yaml").exists():
        return [path]
    files = path.iterdir() if path.is_dir() else [path]  # a killed recorder writes no metadata
    parts = [file for file in files if file.suffix in (".mcap", ".db3", ".bag")]
    if not parts:
        raise InputError(f"{path}: not a bag; give a bag's folder, or a .mcap, .db3 or .bag file")
    return sorted(parts, key=lambda part: re.sub(r"\d+", lambda n: n[0].zfill(20), part.name))


class _Ros1Reader(rosbag1.Reader):
    """Holds the index of a few chunks at a time, where its parent holds that of every message."""

    _INDEX_HEADER_BYTES = 55  # of which the last four give the size of the entries

    def open(self) -> None:
        self._index_places: dict[int, list[int]] = defaultdict(list)
        super().open()

    def read_index_data(self, pos: int, indexes: Any) -> None:
        assert self.bio
        self._index_places[pos].append(self.bio.tell())
        self.bio.seek(int.from_bytes(self.bio.read(self._INDEX_HEADER_BYTES)[-4:], "little"), 1)

    def messages(self, connections: Any = (), start: Any = None, stop: Any = None) -> Any:
        assert self.bio
        starts = sorted(chunk.start_time for chunk in self.chunk_infos)[::_CHUNKS_AT_ONCE]
        for begin, end in zip(starts, [*starts[1:], self.end_time], strict=True):
            indexes: dict[int, list[Any]] = defaultdict(list)
            for chunk in self.chunk_infos:
                if chunk.start_time < end and begin < chunk.end_time:
                    for place in self._index_places[chunk.pos]:
                        self.bio.seek(place)
                        super().read_index_data(chunk.pos, indexes)
            self.indexes = {found.id: sorted(indexes[found.id]) for found in connections}
            yield from super().messages(connections, begin, end)
