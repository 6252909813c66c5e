"""How ranks find each other: a store for their addresses, and the network interface to use."""

import itertools
import os
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from functools import cache
from ipaddress import ip_address
from pathlib import Path

import psutil
from torch.distributed import PrefixStore, Store, TCPStore

from romme_env.core.files import write_whole

LOOPBACK = "127.0.0.1"
TIME_TO_FINISH = 60  # seconds that the other ranks give the first
_meetings = itertools.count()


class FolderStore(Store):
    """For one machine. Torch's FileStore needs flock, and waits on for a rank that has died."""

    def __init__(self, folder: str, while_waiting: Callable[[], None] = lambda: None) -> None:
        super().__init__()
        self._folder, self._while_waiting = folder, while_waiting

    def set(self, key: str, value: bytes) -> None:  # type: ignore[override]
        write_whole(self._file(key), value)

    def get(self, key: str) -> bytes:
        self.wait([key])
        return self._file(key).read_bytes()

    def wait(self, keys: list[str], timeout: timedelta | None = None) -> None:
        while not all(self._file(key).exists() for key in keys):
            self._while_waiting()
            time.sleep(0.01)

    def _file(self, key: str) -> Path:
        # A key starts with the group's number, which is ahead in a process whose meeting failed.
        return Path(self._folder, key.partition("/")[2].encode().hex())


def under_torchrun(rank: int, total: int, is_local: bool) -> tuple[Store, str | None]:
    """The store, and this rank's interface. None leaves the choice to the user or to Gloo."""
    # On one machine, torchrun ignores --master-addr unless it has a port, and gives the host name.
    host = LOOPBACK if is_local else os.environ["MASTER_ADDR"]
    # The store outlives a meeting, and still holds its addresses.
    meeting = f"{os.environ['TORCHELASTIC_RESTART_COUNT']}.{next(_meetings)}"
    store = PrefixStore(meeting, _store_at(host, rank))
    own = _address_towards(host)
    store.set(f"address.{rank}", own)
    addresses = {store.get(f"address.{number}").decode() for number in range(total)}
    others = sorted(one for one in addresses - {own} if not ip_address(one).is_loopback)
    if ip_address(own).is_loopback and others:  # Debian resolves a machine's own name so
        own = _address_towards(others[0])
    elif len(addresses) == 1:
        return store, interface_of(LOOPBACK)
    return store, os.environ.get("GLOO_SOCKET_IFNAME") or interface_of(own)


@contextmanager
def first_rank_finishing(store: Store, rank: int) -> Iterator[None]:
    """Torchrun stops all ranks when one fails, so the others let the first write its results."""
    try:
        yield
    finally:
        deadline = time.monotonic() + TIME_TO_FINISH
        with suppress(RuntimeError):  # the store went with the first rank's machine
            if rank == 0:
                store.set("finished", "")
            while not store.check(["finished"]) and time.monotonic() < deadline:
                time.sleep(0.05)


def interface_of(address: str) -> str | None:
    interfaces = psutil.net_if_addrs().items()
    return next((name for name, own in interfaces if address in [a.address for a in own]), None)


@cache
def _store_at(host: str, rank: int) -> Store:
    """Torchrun serves it on every interface, unless it was told to leave that to the first rank."""
    port = int(os.environ["MASTER_PORT"])
    is_server = rank == 0 and os.environ.get("TORCHELASTIC_USE_AGENT_STORE") != "True"
    is_private = is_server and host == LOOPBACK
    listener = socket.create_server((host, port)).detach() if is_private else None
    return TCPStore(host, port, None, is_server, multi_tenant=True, master_listen_fd=listener)


def _address_towards(host: str) -> str:
    """This machine's own, on its route to the host."""
    family, kind, _, _, address = socket.getaddrinfo(host, 1, type=socket.SOCK_DGRAM)[0]
    with socket.socket(family, kind) as probe:
        probe.connect(address)  # sends nothing
        return probe.getsockname()[0]
