"""A data folder as one zip file, and back. Both work beside a running server."""

import errno
import json
import os
import shutil
import sqlite3
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from homewatt.app import reserve
from homewatt.shared import version
from homewatt.shared.clock import new_id, real_time
from homewatt.shared.embedded.blobs import FileBlobs, write_atomically
from homewatt.shared.embedded.database import BUSY_TIMEOUT_S, Database
from homewatt.shared.embedded.schema import MIGRATIONS
from homewatt.shared.errors import Conflict, Invalid, NewerFormat, NotFound, Refusal, Unavailable

FORMAT = 1
DATABASE, BLOBS, LABEL = "homewatt.db", "blobs", "backup.json"
RESTORED = "restored"
"""A file that changes with each restore, so that a running server knows to drop its caches."""
SET_ASIDE, UNFINISHED = "before-restore-", ".unfinished"
_SCRATCH_OF_EARLIER_RELEASES = (".backup-*", ".restore-*", f".{SET_ASIDE}*")


def back_up(folder: Path, file: Path) -> None:
    """Search indexes are left out: they are rebuilt from the documents."""
    if not (folder / DATABASE).exists():
        raise NotFound(f"There is no data in {folder} to back up. Check HOMEWATT_DATA.")
    reserve.release_if_short(folder)
    try:
        with upkeep_lock(folder):
            _write_backup(folder, file)
    finally:
        reserve.refill(folder)


def restore(
    file: Path,
    folder: Path,
    check: Callable[[Path], None] = lambda _: None,
    amend: Callable[[Path], None] = lambda _: None,
) -> Path | None:
    """Replace the folder's data, and return where what it held was put.

    `check` may refuse the unpacked backup, and `amend` change it just before it takes effect.
    """
    unpacked = folder / f"restore{UNFINISHED}"
    blobs, saved_blobs = FileBlobs(folder / BLOBS), FileBlobs(unpacked / BLOBS)
    with upkeep_lock(folder):
        _remove(unpacked)
        try:
            _unpack(file, unpacked)
            check(unpacked)
            set_aside = _set_aside(folder)
            # Blobs come before the records that name them, and go after.
            saved_keys = set(saved_blobs.keys(""))
            _copy_blobs(saved_blobs, blobs, saved_keys)
            amend(unpacked)
            _copy_database(unpacked / DATABASE, folder / DATABASE)
            present_keys = set(blobs.keys(""))
            _copy_blobs(saved_blobs, blobs, saved_keys - present_keys)  # a server just deleted them
            for key in present_keys - saved_keys:
                blobs.delete(key)
        finally:
            _remove(unpacked)
    write_atomically(folder / RESTORED, new_id().encode())
    return set_aside


@contextmanager
def upkeep_lock(folder: Path, wait_s: float = 60) -> Iterator[None]:
    """Held by a backup, a restore or a sweep, which could each spoil another. A kill frees it."""
    lock = FileLock(folder / "upkeep.lock", timeout=wait_s)
    try:
        lock.acquire()
    except Timeout:
        raise Conflict("A backup, restore or sweep is under way. Try again after it.") from None
    except OSError as error:
        raise Unavailable(
            f"Cannot write in {folder} ({error.strerror}). Check its permissions and free space."
        ) from error
    try:
        yield
    finally:
        lock.release()


def remove_unfinished(folder: Path) -> None:
    """What a killed backup or restore left, which may hold credentials."""
    patterns = (f"*{UNFINISHED}", *_SCRATCH_OF_EARLIER_RELEASES)
    if paths := [path for pattern in patterns for path in folder.glob(pattern)]:
        with suppress(Refusal), upkeep_lock(folder, wait_s=0):
            for path in paths:
                _remove(path)


def last_restore(folder: Path) -> str:
    try:
        return (folder / RESTORED).read_text()
    except FileNotFoundError:
        return ""


def check_integrity(path: Path) -> None:
    with closing(Database(path, MIGRATIONS)) as database, database.reading() as connection:
        if connection.execute("PRAGMA quick_check(1)").fetchone()[0] != "ok":
            raise Unavailable(
                f"The database {path} is damaged. Restore a backup with `homewatt restore`."
            )


def _write_backup(folder: Path, file: Path) -> None:
    unfinished = file.parent / (file.name + UNFINISHED)
    try:
        unfinished.unlink(missing_ok=True)
        unfinished.touch(mode=0o600, exist_ok=False)
        with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            label = {"format": FORMAT, "version": version(), "at": real_time().isoformat()}
            archive.writestr(LABEL, json.dumps(label))
            for name, content in _contents(folder):
                archive.writestr(name, content)
        with unfinished.open("r+b") as written:
            os.fsync(written.fileno())
        unfinished.replace(file)
    except OSError as error:
        raise Unavailable(
            f"Cannot write {file} ({error.strerror}). Choose another place."
        ) from error
    finally:
        _remove(unfinished)


def _contents(folder: Path) -> Iterator[tuple[str, bytes]]:
    """The database is copied in memory and comes last, so a kill strands no credentials.

    Commits are held off only to copy it, and the blobs that have been written since the start.
    """
    blobs, saved = FileBlobs(folder / BLOBS), set[str]()

    def unsaved_blobs() -> Iterator[tuple[str, bytes]]:
        for key in blobs.keys(""):
            if key not in saved and (content := blobs.get(key)) is not None:
                saved.add(key)
                yield f"{BLOBS}/{key}", content

    yield from unsaved_blobs()
    database = Database(folder / DATABASE, MIGRATIONS)
    with closing(database), database.transaction() as connection:
        rest = [*unsaved_blobs(), (DATABASE, connection.serialize())]
    yield from rest


def _copy_blobs(source: FileBlobs, target: FileBlobs, keys: set[str]) -> None:
    for key in sorted(keys):
        target.put(key, source.get(key) or b"")


def _copy_database(source: Path, target: Path) -> None:
    """One transaction, so other connections to the target see all of it or none."""
    try:
        with (
            closing(sqlite3.connect(source)) as reading,
            closing(sqlite3.connect(target, timeout=BUSY_TIMEOUT_S)) as writing,
        ):
            reading.backup(writing)
    except sqlite3.OperationalError as error:
        raise Unavailable(
            f"Cannot write {target} ({error}). Nothing was restored; check the free space."
        ) from error


def _remove(path: Path) -> None:
    with suppress(OSError):
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink()


def _unpack(file: Path, into: Path) -> None:
    try:
        with zipfile.ZipFile(file) as archive:
            found = json.loads(archive.read(LABEL))["format"]
            if found > FORMAT:
                raise NewerFormat(str(file), found, FORMAT)
            archive.getinfo(DATABASE)
            archive.extractall(into)
        check_integrity(into / DATABASE)
    except OSError as error:
        if error.errno == errno.ENOSPC:
            raise Unavailable(
                f"There is no room to unpack {file} in {into.parent}. Nothing was changed; "
                "free some space."
            ) from error
        raise Invalid(f"Cannot read {file} ({error.strerror}). Nothing was changed.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, Unavailable) as error:
        raise Invalid(
            f"{file} is not a whole Homewatt backup. Nothing was changed; try another file."
        ) from error


def _set_aside(folder: Path) -> Path | None:
    if not (folder / DATABASE).exists():
        return None
    place = folder / f"{SET_ASIDE}{real_time():%Y%m%d-%H%M%S-%f}"
    try:
        check_integrity(folder / DATABASE)
    except Unavailable as refusal:
        if "damaged" not in refusal.detail:
            raise
        place.mkdir()
        for path in folder.glob(f"{DATABASE}*"):
            path.rename(place / path.name)
        with suppress(FileNotFoundError):
            shutil.copytree(folder / BLOBS, place / BLOBS)
        return place
    _write_backup(folder, place.with_suffix(".zip"))
    return place.with_suffix(".zip")
