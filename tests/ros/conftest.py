"""Real ROS for tests: each gets a domain of its own on loopback, and leaves no process behind."""

import ctypes
import itertools
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import time
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

import pytest
from filelock import FileLock
from platformdirs import user_cache_path

from neuromod_evolution.ros.domain import isolated, reserved_domain

collect_ignore_glob = [] if find_spec("rclpy") else ["test_*.py"]

INTERFACES = Path(__file__).parent / "interfaces"
TEST_DOMAINS = range(70, 102)
PATIENCE_S = 60
_PR_SET_PDEATHSIG = 1
_MANIFEST = """<package format="3"><name>{}</name><version>0.0.0</version>
<description>-</description>
<maintainer email="nobody@example.com">-</maintainer><license>-</license>
<member_of_group>rosidl_interface_packages</member_of_group></package>"""


class Process(subprocess.Popen):
    """A program that dies with pytest. Both of its streams go to `output`."""

    def __init__(self, command, log, **options):
        self.log, prctl = log, ctypes.CDLL(None).prctl
        with log.open("w") as file:
            super().__init__(
                [str(word) for word in command],
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGKILL),
                **options,
            )

    @property
    def output(self):
        return self.log.read_text()

    def end(self, how=signal.SIGTERM):
        """Send the signal, and return the exit status."""
        self.send_signal(how)
        try:
            return self.wait(PATIENCE_S / 3)
        finally:
            self.kill()


class Ros:
    """One domain. `node` is the test's own, and callbacks run only within `until` and `spin`."""

    def __init__(self, domain, folder):
        import rclpy
        from rclpy.executors import SingleThreadedExecutor

        self.domain, self.folder, self.processes = domain, folder, []
        self.context, self._threads = rclpy.Context(), {}
        rclpy.init(args=[], context=self.context)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.node = self.add(rclpy.create_node("test", context=self.context))

    def add(self, node):
        """Spin a node that was made with `context=ros.context`, and destroy it at the end."""
        self.executor.add_node(node)
        return node

    def run(self, node):
        """Spin such a node in a thread of its own, to the end of the test or until `stop`."""
        from rclpy.executors import SingleThreadedExecutor

        executor = SingleThreadedExecutor(context=self.context)
        executor.add_node(node)
        self._threads[node] = executor, threading.Thread(target=executor.spin, daemon=True)
        self._threads[node][1].start()
        return node

    def stop(self, node):
        executor, thread = self._threads.pop(node)
        executor.shutdown()
        thread.join()
        node.destroy_node()

    def start(self, *command):
        """Start a program. "neuromod" and "python" are this environment's."""
        own = {
            "python": [sys.executable],
            "neuromod": [sys.executable, "-c", "from neuromod.cli import main; main()"],
        }
        log = self.folder / f"process-{len(self.processes)}.log"
        command = [*own.get(command[0], command[:1]), *command[1:]]
        self.processes.append(Process(command, log, cwd=self.folder))
        return self.processes[-1]

    def until(self, condition, timeout_s=PATIENCE_S):
        """Spin until the condition gives something true, and return that."""
        deadline = time.monotonic() + timeout_s
        while not (result := condition()):
            assert time.monotonic() < deadline, ["timed out", *(p.output for p in self.processes)]
            self.executor.spin_once(0.01)
        return result

    def spin(self, seconds):
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end, seconds + 1)

    def listen(self, kind, topic, qos=100):
        """Return a list that grows with the topic's messages."""
        heard = []
        self.node.create_subscription(kind, topic, heard.append, qos)
        return heard

    def call(self, kind, service, **fields):
        client = self.node.create_client(kind, service)
        self.until(client.service_is_ready)
        future = client.call_async(kind.Request(**fields))
        self.until(future.done)
        return future.result()

    def close(self):
        running = [process for process in self.processes if process.poll() is None]
        for process in running:
            process.send_signal(signal.SIGCONT)
            process.terminate()
        for node in list(self._threads):
            self.stop(node)
        for node in self.executor.get_nodes():
            node.destroy_node()
        self.executor.shutdown()
        self.context.try_shutdown()
        for process in running:
            try:
                process.wait(PATIENCE_S / 3)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


@pytest.fixture(autouse=True)
def domain(monkeypatch, tmp_path):
    """Hold this process and its children to a domain on loopback that no other test has."""
    first = next(_turns) % len(TEST_DOMAINS)  # not the last test's, whose nodes may linger
    with reserved_domain([*TEST_DOMAINS[first:], *TEST_DOMAINS[:first]]) as number:
        wanted = isolated(os.environ, number) | {"ROS_LOG_DIR": str(tmp_path / "ros-log")}
        for name in os.environ.keys() - wanted.keys():
            monkeypatch.delenv(name)
        for name, value in wanted.items() - os.environ.items():
            monkeypatch.setenv(name, value)
        yield number


_turns = itertools.count(os.getpid())


@pytest.fixture
def ros(domain, tmp_path):
    graph = Ros(domain, tmp_path)
    yield graph
    graph.close()


def built(package):
    """Return the prefix in which a package of `interfaces/` is installed. It is built only once."""
    files = [INTERFACES / "CMakeLists.txt", *sorted((INTERFACES / package).rglob("*.*"))]
    digest = sha256(repr([sys.prefix, *map(Path.read_bytes, files)]).encode()).hexdigest()[:12]
    prefix = user_cache_path("neuromod-tests", ensure_exists=True) / f"{package}-{digest}"
    with FileLock(f"{prefix}.lock"):
        if not (prefix / "done").exists():
            _build(package, prefix)
            (prefix / "done").touch()
    return prefix


def _build(package, prefix):
    if not (shutil.which("cmake") and shutil.which("c++") and find_spec("rosidl_generator_py")):
        pytest.skip(f"building {package} needs CMake, a C++ compiler and the ros-dev extra")
    environment = os.environ | {
        "AMENT_PREFIX_PATH": sys.prefix,
        "CMAKE_PREFIX_PATH": sys.prefix,
        "PATH": f"{sys.prefix}/bin:{os.environ['PATH']}",
    }
    with tempfile.TemporaryDirectory() as folder:
        source, build = shutil.copytree(INTERFACES / package, Path(folder, package)), f"{folder}/b"
        shutil.copy(INTERFACES / "CMakeLists.txt", source)
        (source / "package.xml").write_text(_MANIFEST.format(package))
        settings = {"NAME": package, "CMAKE_INSTALL_PREFIX": prefix, "BUILD_TESTING": "OFF"}
        settings["Python3_EXECUTABLE"] = sys.executable
        for command in (
            ["cmake", "-S", source, "-B", build, *(f"-D{k}={v}" for k, v in settings.items())],
            ["cmake", "--build", build, "--target", "install"],
        ):
            done = subprocess.run(command, env=environment, capture_output=True, text=True)
            assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-2000:]


@pytest.fixture
def install(monkeypatch):
    """Make a package of `interfaces/` importable here and in children, for one test."""
    packages = []

    def make_importable(package):
        if find_spec(package):
            return
        prefix = built(package)
        (modules,) = prefix.glob("**/*-packages")
        for name, folder in (("PYTHONPATH", modules), ("LD_LIBRARY_PATH", prefix / "lib")):
            monkeypatch.setenv(name, str(folder), prepend=os.pathsep)
        monkeypatch.syspath_prepend(modules)
        # This process read LD_LIBRARY_PATH at its start, but finds libraries that it has loaded.
        for part in ("generator_c", "typesupport_c", "typesupport_fastrtps_c", "generator_py"):
            ctypes.CDLL(prefix / "lib" / f"lib{package}__rosidl_{part}.so")
        ctypes.CDLL(prefix / "lib" / f"lib{package}__rosidl_typesupport_introspection_c.so")
        packages.append(package)

    yield make_importable
    for name in [name for name in sys.modules if name.partition(".")[0] in packages]:
        del sys.modules[name]


@pytest.fixture
def tf(install):
    """The class TFMessage. Nodes started after this fixture have tf2_msgs too."""
    install("tf2_msgs")
    from tf2_msgs.msg import TFMessage

    return TFMessage
