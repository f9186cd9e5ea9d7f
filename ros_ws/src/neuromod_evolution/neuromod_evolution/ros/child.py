"""The program of a node that the ROS engine starts: `world` or `controller`, then its arguments.

It ends when its standard input does, and so outlives not even a parent that is killed.
"""

import os
import signal
import sys
import threading
import time

from neuromod_core.ros.running import as_program

_GRACE_S = 3


def _end_with_parent() -> None:
    while os.read(sys.stdin.fileno(), 1):
        pass
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(_GRACE_S)
    os._exit(1)


def _run(role: str, *arguments: str) -> None:
    if role == "world":
        from sim_world.ros import world_node

        world_node.run(arguments)
    else:
        from neuromod_controller.ros import controller

        controller.main(list(arguments))


if __name__ == "__main__":
    threading.Thread(target=_end_with_parent, daemon=True).start()
    as_program(lambda: _run(*sys.argv[1:]))
