"""The state of the data and its disk, the models, the providers and the dead letters."""

import shutil
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from homewatt.app import backups, options, reserve
from homewatt.app.connection import connect
from homewatt.app.disk import SEARCH_INDEX
from homewatt.app.host import Host
from homewatt.app.housekeeping import find_clutter, size_bytes_of
from homewatt.shared import settings
from homewatt.shared.domain.wording import count, listing
from homewatt.shared.errors import Refusal
from homewatt.shared.models import LanguageModel, Prompt, configured_models

LOW_SPACE_BYTES = 200_000_000

State = Literal["ok", "note", "problem"]


@dataclass(frozen=True)
class Finding:
    subject: str
    state: State
    detail: str


def examine(ask_providers: bool) -> Iterator[Finding]:
    """For a remote server, only what its API shows."""
    configured = settings.load(settings.HostSettings)
    checks: dict[str, Callable[[], tuple[State, str]]] = {"Homes": _homes, "Events": _events}
    if not (options.remote.url or configured.url):
        folder_checks = {"Data": _data}
        if (configured.data / backups.DATABASE).exists():
            folder_checks |= {"Space": _space, "Leftovers": _leftovers}
        on_disk = {name: partial(check, configured.data) for name, check in folder_checks.items()}
        checks = {**on_disk, **checks, "Embeddings": _embeddings}
        models = configured_models().models
        checks |= {model.name: partial(_provider, model, ask_providers) for model in models}
        if not models:
            checks["Language model"] = lambda: ("ok", "None is set, so answers are worded locally.")
    for subject, check in checks.items():
        try:
            yield Finding(subject, *check())
        except Refusal as refusal:
            yield Finding(subject, "problem", refusal.detail)


def _data(folder: Path) -> tuple[State, str]:
    if not (folder / backups.DATABASE).exists():
        return "ok", f"{folder} holds nothing yet."
    reserve.release_if_short(folder)
    backups.check_integrity(folder / backups.DATABASE)
    reserve.refill(folder)
    free_bytes = shutil.disk_usage(folder).free
    if free_bytes < LOW_SPACE_BYTES:
        return "problem", f"Only {_mb(free_bytes)} is free for {folder}. Free some space."
    return "ok", f"{folder} is sound, with {free_bytes / 1e9:,.1f} GB free."


def _space(folder: Path) -> tuple[State, str]:
    def size_of(pattern: str) -> str:
        return _mb(sum(map(size_bytes_of, folder.glob(pattern))))

    detail = (
        f"{_mb(size_bytes_of(folder))} in all: readings and files {size_of(backups.BLOBS)}, "
        f"database {size_of(f'{backups.DATABASE}*')}, search index {size_of(f'{SEARCH_INDEX}*')}, "
        f"held back for a full disk {size_of(reserve.FILE_NAME)}."
    )
    if not any(folder.glob(set_aside := f"{backups.SET_ASIDE}*")):
        return "ok", detail
    return "note", (
        f"{detail} Restores set aside {size_of(set_aside)} as {set_aside}, with the credentials "
        "and homes of that time. Delete those when you no longer need them."
    )


def _leftovers(folder: Path) -> tuple[State, str]:
    with Host(folder) as host:
        clutter = find_clutter(host)
    if not (clutter.files or clutter.records):
        return "ok", "Nothing is left of deleted homes or unfinished work."
    return "note", (
        f"Nothing refers to {count(clutter.files, 'file')} ({_mb(clutter.size_bytes)}) and "
        f"{count(clutter.records, 'record')}. A server sweeps daily; to do it now, add --sweep."
    )


def _mb(size_bytes: int) -> str:
    return f"{size_bytes / 1e6:,.1f} MB"


def _homes() -> tuple[State, str]:
    with connect() as api:
        homes = count(len(api.get("/v1/homes")["homes"]), "home")
        if api.has_server:
            return "ok", f"{homes}, served at {api.client.base_url}."
    return "note", f"{homes}. No server is running, so approved plans wait: run `homewatt serve`."


def _events() -> tuple[State, str]:
    with connect() as api:
        found = api.get("/v1/dead-letters")
    if found["unavailable"]:
        return "problem", f"No answer from {listing(found['unavailable'])}. Check their logs."
    if letters := found["dead_letters"]:
        kinds = listing(sorted({f"{letter['type']} in {letter['service']}" for letter in letters}))
        dead = count(len(letters), "dead letter")
        return "problem", f"{dead}: {kinds}. Mend the cause; then `homewatt doctor --retry`."
    return "ok", "No dead letters."


def _embeddings() -> tuple[State, str]:
    from homewatt.shared.models.embedder import why_unavailable

    if reason := why_unavailable():
        return "note", f"{reason} Questions and searches are matched by their words alone."
    return "ok", "The local model is loaded."


def _provider(model: LanguageModel, ask: bool) -> tuple[State, str]:
    if not ask:
        return "ok", "Configured. To send it one short prompt, add --ask-providers."
    model.complete(Prompt("Reply with one word.", ["Ready?"], max_tokens=400))
    return "ok", "It answers."
