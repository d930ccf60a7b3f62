"""A data folder as one zip file, and back. Both work beside a running server."""

import json
import os
import shutil
import sqlite3
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from homewatt.shared import version
from homewatt.shared.clock import new_id, real_time
from homewatt.shared.embedded.blobs import FileBlobs, write_atomically
from homewatt.shared.embedded.database import BUSY_TIMEOUT_S, Database
from homewatt.shared.embedded.schema import MIGRATIONS
from homewatt.shared.errors import Invalid, NewerFormat, NotFound, Unavailable

FORMAT = 1
DATABASE, BLOBS, LABEL = "homewatt.db", "blobs", "backup.json"
RESTORED = "restored"
"""A file that changes with each restore, so that a running server knows to drop its caches."""


def back_up(folder: Path, file: Path) -> None:
    """Search indexes are left out: they are rebuilt from the documents."""
    if not (folder / DATABASE).exists():
        raise NotFound(f"There is no data in {folder} to back up. Check HOMEWATT_DATA.")
    unfinished = file.with_name(f".{file.name}.{new_id()}")
    try:
        with tempfile.TemporaryDirectory(dir=folder, prefix=".backup-") as scratch:
            snapshot = _snapshot(folder, Path(scratch))
            unfinished.touch(mode=0o600)
            with zipfile.ZipFile(unfinished, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
                label = {"format": FORMAT, "version": version(), "at": real_time().isoformat()}
                archive.writestr(LABEL, json.dumps(label))
                for path in filter(Path.is_file, snapshot.rglob("*")):
                    archive.write(path, path.relative_to(snapshot).as_posix())
        unfinished.replace(file)
    except OSError as error:
        raise Unavailable(
            f"Cannot write {file} ({error.strerror}). Choose another place."
        ) from error
    finally:
        with suppress(OSError):
            unfinished.unlink()


def restore(
    file: Path,
    folder: Path,
    check: Callable[[Path], None] = lambda _: None,
    amend: Callable[[Path], None] = lambda _: None,
) -> Path | None:
    """Replace the folder's data, and return where what it held was put.

    `check` may refuse the unpacked backup, and `amend` change it just before it takes effect.
    """
    with tempfile.TemporaryDirectory(dir=folder, prefix=".restore-") as scratch:
        saved = _unpack(file, Path(scratch))
        check(saved)
        kept = _set_aside(folder)
        # Blobs first and last, so that the records never name one that is not there.
        blobs, saved_blobs = FileBlobs(folder / BLOBS), FileBlobs(saved / BLOBS)
        for key in saved_blobs.keys(""):
            blobs.put(key, saved_blobs.get(key) or b"")
        amend(saved)
        _copy_database(saved / DATABASE, folder / DATABASE)
        for key in set(blobs.keys("")) - set(saved_blobs.keys("")):
            blobs.delete(key)
    write_atomically(folder / RESTORED, new_id().encode())
    return kept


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


def _snapshot(folder: Path, into: Path) -> Path:
    """While commits are held off, no blob that a record names can be dropped."""
    with closing(Database(folder / DATABASE, MIGRATIONS)) as database, database.transaction():
        _copy_database(folder / DATABASE, into / DATABASE)
        for key in FileBlobs(folder / BLOBS).keys(""):
            source, copy = folder / BLOBS / key, into / BLOBS / key
            copy.parent.mkdir(parents=True, exist_ok=True)
            with suppress(FileNotFoundError):  # one that an earlier commit had let go of
                try:
                    os.link(source, copy)
                except OSError:
                    shutil.copyfile(source, copy)
    return into


def _copy_database(source: Path, target: Path) -> None:
    """One transaction, so other connections to the target see all of it or none."""
    with (
        closing(sqlite3.connect(source)) as reading,
        closing(sqlite3.connect(target, timeout=BUSY_TIMEOUT_S)) as writing,
    ):
        reading.backup(writing)


def _unpack(file: Path, into: Path) -> Path:
    try:
        with zipfile.ZipFile(file) as archive:
            found = json.loads(archive.read(LABEL))["format"]
            if found > FORMAT:
                raise NewerFormat(str(file), found, FORMAT)
            archive.getinfo(DATABASE)
            archive.extractall(into)
        check_integrity(into / DATABASE)
    except OSError as error:
        raise Invalid(f"Cannot read {file} ({error.strerror}). Nothing was changed.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, Unavailable) as error:
        raise Invalid(
            f"{file} is not a whole Homewatt backup. Nothing was changed; try another file."
        ) from error
    return into


def _set_aside(folder: Path) -> Path | None:
    if not (folder / DATABASE).exists():
        return None
    kept = folder / f"before-restore-{real_time():%Y%m%d-%H%M%S-%f}"
    try:
        check_integrity(folder / DATABASE)
    except Unavailable as refusal:
        if "damaged" not in refusal.detail:
            raise
        kept.mkdir()
        for path in folder.glob(f"{DATABASE}*"):
            path.rename(kept / path.name)
        with suppress(FileNotFoundError):
            shutil.copytree(folder / BLOBS, kept / BLOBS)
        return kept
    back_up(folder, kept.with_suffix(".zip"))
    return kept.with_suffix(".zip")
