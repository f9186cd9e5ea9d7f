"""A ROS domain that nothing else uses, on loopback alone."""

import os
import socket
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

PRIVATE_DOMAINS = range(215, 232)  # clear of Linux's ephemeral ports, and of the usual 0-101
_FIRST_PORT, _PORTS_PER_DOMAIN = 7400, 250  # of DDS
_WAYS_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "ROS_SUPER_CLIENT",
    "ROS_LOCALHOST_ONLY",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "CYCLONEDDS_URI",
)


@contextmanager
def reserved_domain(choices: Sequence[int] = PRIVATE_DOMAINS) -> Iterator[int]:
    """Hold a domain against other callers. It is never the user's own ROS_DOMAIN_ID.

    The lock is the domain's last port, which DDS never reaches and even a kill sets free.
    """
    for domain in choices:
        if str(domain) == os.environ.get("ROS_DOMAIN_ID", "").strip():
            continue
        with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as lock:
            try:
                lock.bind(("127.0.0.1", _FIRST_PORT + _PORTS_PER_DOMAIN * (domain + 1) - 1))
            except OSError:
                continue
            yield domain
            return
    raise OSError(f"all {len(choices)} private ROS domains are in use; wait for another run to end")


def isolated(environment: Mapping[str, str], domain: int) -> dict[str, str]:
    """Return the environment with discovery held to this domain and this machine."""
    kept = {name: value for name, value in environment.items() if name not in _WAYS_OUT}
    return kept | {"ROS_DOMAIN_ID": str(domain), "ROS_AUTOMATIC_DISCOVERY_RANGE": "LOCALHOST"}


@contextmanager
def isolated_here(domain: int) -> Iterator[None]:
    """Within this, new ROS contexts, nodes and processes are `isolated`."""
    before = dict(os.environ)
    _replace_environment(isolated(before, domain))
    try:
        yield
    finally:
        _replace_environment(before)


def _replace_environment(wanted: Mapping[str, str]) -> None:
    for name in os.environ.keys() - wanted.keys():
        del os.environ[name]
    os.environ.update(wanted.items() - os.environ.items())
