"""Start and end a node, so that it can still publish its farewell after SIGINT or SIGTERM."""

import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import rclpy
from rclpy.context import Context
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from neuromod_core.errors import InputError

# Ctrl-Z is among them, since a suspended node would leave the wheels turning.
_ENDING_SIGNALS = {signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP}


@contextmanager
def ros_context(arguments: Sequence[str] | None = None) -> Iterator[Context]:
    """Join the ROS graph. `arguments` hold any `--ros-args`; by default, the program's own do."""
    context = Context()
    try:
        # rclpy's own handlers would invalidate the context before a stop could be sent.
        rclpy.init(
            args=None if arguments is None else list(arguments),
            context=context,
            signal_handler_options=SignalHandlerOptions.NO,
        )
    except RuntimeError as error:
        reason = str(error).partition(", at ")[0].removeprefix("failed to initialize rcl: ")
        raise InputError(
            f"--ros-args: {reason}; give -p NAME:=VALUE, -r FROM:=TO or --params-file FILE"
        ) from None
    try:
        yield context
    finally:
        context.try_shutdown()


@contextmanager
def _told_to_end(wake: Callable[[], object]) -> Iterator[threading.Event]:
    """Turn the ending signals into an event, and call `wake` when one comes."""
    ended = threading.Event()
    # Python runs handlers between bytecodes, and so never while the executor waits. The byte that
    # the interpreter writes to this socket at once lets another thread end the wait.
    reader, writer = socket.socketpair()
    writer.setblocking(False)

    def watch() -> None:
        while reader.recv(1):
            wake()

    watcher = threading.Thread(target=watch, daemon=True)
    watcher.start()
    wakeup = signal.set_wakeup_fd(writer.fileno(), warn_on_full_buffer=False)
    # A watchdog under nohup must outlive its terminal, as the drivers beside it do.
    is_detached = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    endings = _ENDING_SIGNALS - {signal.SIGHUP} if is_detached else _ENDING_SIGNALS
    handlers = {number: signal.signal(number, lambda *_: ended.set()) for number in endings}
    try:
        yield ended
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
        signal.set_wakeup_fd(wakeup)
        writer.close()
        watcher.join()
        reader.close()


def run_node(make_node: Callable[[Context], Node], arguments: Sequence[str] | None = None) -> None:
    """Spin a node until a signal ends it. However it ends, its `destroy_node` can still publish."""
    with ros_context(arguments) as context:
        executor = SingleThreadedExecutor(context=context)
        # Unlike a bare wake, a task makes `spin_once` return.
        with _told_to_end(lambda: executor.create_task(lambda: None)) as ended:
            node = make_node(context)
            try:
                executor.add_node(node)
                while not ended.is_set():
                    executor.spin_once()
            finally:
                node.destroy_node()
        executor.shutdown()


def as_program(run: Callable[[], object]) -> None:
    """Run an executable's work. Bad input gives one line and status 2."""
    try:
        run()
    except InputError as error:
        print("neuromod:", " ".join(str(error).splitlines()), file=sys.stderr)
        sys.exit(2)
