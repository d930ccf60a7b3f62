"""Everything that differs between one process and AWS."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from homewatt.shared.clock import Clock, real_time
from homewatt.shared.hosting.directory import Directory
from homewatt.shared.ports.blobs import Blobs, DirectTransfers
from homewatt.shared.ports.bus import Bus
from homewatt.shared.ports.disk import Disk
from homewatt.shared.ports.store import Store

if TYPE_CHECKING:
    import httpx2


@dataclass(frozen=True)
class Ports:
    """What a host gives one service."""

    store: Store
    blobs: Blobs
    bus: Bus
    directory: Directory
    public_api: Callable[[], "httpx2.Client"]
    clock: Clock = real_time
    data_folder: Path | None = None
    """Where an embedded adapter may keep a file of its own; None on AWS."""
    disk: Disk | None = None
    """None on AWS."""
    transfers: DirectTransfers | None = None
    """None where files of any size can pass through the host."""
    halts_after_reply: bool = False
    """On Lambda, a thread gets no processor once its request has been answered."""
    measure: Callable[[str, float, bool], None] | None = None
    """Told each piece of work's name, its seconds, and whether it failed."""
    resources: dict[Callable[..., Any], Any] = field(default_factory=dict)
    """What each builder has made. A host or a test may fill one in beforehand."""
