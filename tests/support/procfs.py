"""What /proc says of the processes that a test has started."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


def children(parent):
    ids = []
    for listing in Path(f"/proc/{parent}/task").glob("*/children"):
        with suppress(OSError):  # the thread has ended
            ids += map(int, listing.read_text().split())
    return ids


def has_ended(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().rpartition(") ")[2][0] == "Z"
    except (FileNotFoundError, ProcessLookupError):
        return True


def status_of(process):
    lines = Path(f"/proc/{process}/status").read_text().splitlines()
    return dict(line.split(":", 1) for line in lines)


def catches(process, signal):
    return bool(int(status_of(process)["SigCgt"], 16) >> (signal - 1) & 1)


@dataclass
class Socket:
    address: str  # in hexadecimal
    port: int
    listens: bool


def sockets(process):
    """The local ends of its TCP sockets."""
    files = set()
    for link in Path(f"/proc/{process}/fd").glob("*"):
        with suppress(OSError):  # it has been closed
            files.add(os.readlink(link))
    tables = Path("/proc/net").glob("tcp*")
    rows = [line.split() for table in tables for line in table.read_text().splitlines()]
    own = [(*row[1].split(":"), row[3]) for row in rows if f"socket:[{row[9]}]" in files]
    return [Socket(address, int(port, 16), state == "0A") for address, port, state in own]
