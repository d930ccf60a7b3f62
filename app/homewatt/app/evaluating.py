"""What the `eval` commands share: gathering a home's files, and collecting a job's results."""

import io
import json
import time
import zipfile
from pathlib import Path

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

from homewatt.app import terminal
from homewatt.app.files import read_file
from homewatt.shared.domain.text_files import decoded
from homewatt.shared.errors import Conflict, Invalid, Unavailable
from homewatt.shared.http.client import Api, File, Json, home_path, segment

BASELINES = ["vanilla", "vanilla_structured", "vanilla_structured_cot"]
_OVER = ("finished", "cancelled", "failed")
_LONGEST_POLL_S = 2  # asking for progress takes time from the job


def path(evaluation: str) -> str:
    return f"/v1/evaluations/{segment(evaluation)}"


def shown(value: float | None) -> str | None:
    return None if value is None else f"{value:,.3f}"


def text_of(file: Path | None) -> str | None:
    if file is None:
        return None
    if text := decoded(read_file(file)[1]):
        return text
    raise Invalid(f"{file} is empty, or is not text. Give a YAML file.")


def home_files(
    api: Api, home: str | None, meter_file: Path | None, tariff_file: Path | None
) -> tuple[dict[str, File], Json]:
    """The files to upload, and the options that a home brings with it."""
    given = {"file": meter_file, "tariff_file": tariff_file}
    files = {field: read_file(file) for field, file in given.items() if file}
    if home is None:
        return files, {}
    if meter_file:
        raise Invalid("Give --home or --data-file, not both.")
    found = api.get(home_path(home))
    files["file"] = "readings.csv", api.send("GET", f"{home_path(home)}/readings.csv").content
    if not tariff_file:
        tariff = api.get(f"{home_path(home)}/tariff")["tariff"]
        files["tariff_file"] = "tariff.json", json.dumps(tariff).encode()
    return files, {"timezone": found["timezone"], "currency": found["currency"]}


def check_folder(folder: Path | None) -> None:
    """Before the run, so that neither it nor coders' work is wasted."""
    if folder is None:
        return
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Invalid(f"Cannot write to {folder} ({error.strerror}). Choose another.") from error
    if (folder / "summary.json").exists():
        raise Conflict(f"{folder} already holds an evaluation. Choose another --output-dir.")


def collect(api: Api, job: Json, folder: Path | None, as_json: bool) -> None:
    job = _wait(api, job)
    if job["status"] == "failed":
        raise Unavailable(f"{job['detail']} Try `homewatt eval resume {job['id']}`.")
    folder = folder or _unused(f"evaluation-{job['id']}")
    content = api.send("GET", f"{path(job['id'])}/files").content
    try:
        zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
    except OSError as error:
        raise Invalid(
            f"Cannot write to {folder} ({error.strerror}). Get the results with "
            f"`homewatt eval results {job['id']} --output-dir DIR`."
        ) from error
    summary = json.loads((folder / "summary.json").read_bytes())
    if summary.get("judge_failures"):
        terminal.warn(summary["notes"][0])
    terminal.print_json(summary) if as_json else _show(summary, folder)
    if job["done"] < job["total"]:
        terminal.warn(f"{job['detail'] or ''} To go on: homewatt eval resume {job['id']}".strip())
        raise SystemExit(1)


def _unused(name: str) -> Path:
    names = (Path(name + (f"-{n}" if n > 1 else "")) for n in range(1, 10_000))
    return next(folder for folder in names if not folder.exists())


def _wait(api: Api, job: Json) -> Json:
    """Ctrl+C cancels the job, which still reports on what it has done."""
    columns = "Conversations", BarColumn(), MofNCompleteColumn(), TimeRemainingColumn()
    console, began_s = terminal.console(stderr=True), time.monotonic()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task, is_cancelled = bar.add_task("", total=job["total"]), False
        while job["status"] not in _OVER:
            try:
                bar.update(task, completed=job["done"] + job["failed"])
                time.sleep(min(_LONGEST_POLL_S, 0.2 + (time.monotonic() - began_s) / 30))
                job = api.get(path(job["id"]))
            except KeyboardInterrupt:
                if is_cancelled:
                    raise
                job, is_cancelled = api.post(f"{path(job['id'])}/cancel"), True
    return job


def _show(summary: Json, folder: Path) -> None:
    systems = summary["systems"]
    rows = [
        [key, *(shown(found[key]["mean"]) for found in systems.values())]
        for key in next(iter(systems.values()), [])
        if any(found[key]["n"] for found in systems.values())
    ]
    title = f"Means of {summary['conversations']} conversations (rates run from 0 to 1)"
    terminal.table(["Metric", *systems], rows, title)
    notes = summary["notes"]
    terminal.show_notes(notes[1:] if summary.get("judge_failures") else notes)  # it was a warning
    terminal.say(f"Evaluation {summary['id']}. The report is {folder / 'report.html'}")
