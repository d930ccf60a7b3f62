"""The web page's files, held in memory under a name that changes whenever one of them does."""

import gzip
import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from importlib.metadata import distribution
from pathlib import Path

from homewatt.shared.context import RunningService

FOLDER = Path(__file__).parent / "web"
MEDIA_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


@dataclass(frozen=True)
class StaticFile:
    path: Path

    @property
    def media_type(self) -> str:
        return MEDIA_TYPES[self.path.suffix]

    @cached_property
    def content(self) -> bytes:
        return self.path.read_bytes()

    @cached_property
    def compressed(self) -> bytes:
        return gzip.compress(self.content, compresslevel=5, mtime=0)


class StaticFiles:
    """A request is looked up in a table, so it never becomes a path."""

    def __init__(self) -> None:
        paths = sorted(path for path in FOLDER.rglob("*") if path.suffix in MEDIA_TYPES)
        self.by_name = {path.relative_to(FOLDER).as_posix(): StaticFile(path) for path in paths}
        plotly = distribution("plotly")  # found, not imported
        digest = hashlib.sha256(plotly.version.encode())
        for file in self.by_name.values():
            digest.update(file.content)
        self.edition = digest.hexdigest()[:12]
        script = plotly.locate_file("plotly/package_data/plotly.min.js")
        self.by_name["plotly.min.js"] = StaticFile(Path(str(script)))

    def page(self, name: str) -> str:
        html = (FOLDER / name).read_text(encoding="utf-8")
        html = html.replace("</head>", f"{self._map_style_stand_ins}</head>")
        return html.replace('"static/', f'"static/{self.edition}/')

    @cached_property
    def _map_style_stand_ins(self) -> str:
        """plotly adds an inline stylesheet for maps, which is forbidden, unless its id is taken."""
        script = self.by_name["plotly.min.js"].content
        ids = re.findall(rb'getElementById\("([0-9a-f]{64})"\)', script)
        return "".join(f'<template id="{taken.decode()}"></template>' for taken in ids)


def static_files(_: RunningService) -> StaticFiles:
    return StaticFiles()
