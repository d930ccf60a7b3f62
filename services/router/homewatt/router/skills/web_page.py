"""Serving the web page, its files and the API reference."""

from urllib.parse import urlsplit

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from homewatt.router.static_files import static_files
from homewatt.shared import version
from homewatt.shared.errors import NotFound
from homewatt.shared.http.access import Gate
from homewatt.shared.http.web_routes import WebRoutes
from homewatt.shared.ports.blobs import UPLOADS, DirectTransfers

# The hash of no text: plotly adds an empty <style> element, and fills it through the CSSOM.
EMPTY_STYLE = "'sha256-47DEQpj8HBSa+/TImW+5JCeuQeRkm5NMpJWZG3hSuFU='"
FOR_EVER = "public, max-age=31536000, immutable"


@WebRoutes
def serve_page(app: FastAPI, gate: Gate) -> None:
    def html(request: Request, name: str) -> Response:
        ctx = gate.admit(request, "public")
        headers = {"Content-Security-Policy": content_policy(ctx.runtime.ports.transfers)}
        return HTMLResponse(ctx.resource(static_files).page(name), headers=headers)

    def front(request: Request) -> Response:
        accepted = request.headers.get("accept", "")
        if "json" in accepted and "text/html" not in accepted:
            return JSONResponse(_as_hema_describes_itself())
        return html(request, "index.html")

    def reference(request: Request) -> Response:
        return html(request, "docs.html")

    def static(request: Request) -> Response:
        files = gate.admit(request, "public").resource(static_files)
        file = files.by_name.get(request.path_params["name"])
        if file is None:
            raise NotFound("The page has no such file. Reload the page.")
        is_current = request.path_params["edition"] == files.edition
        headers = {"Cache-Control": FOR_EVER if is_current else "no-store"}
        headers["Vary"] = "Accept-Encoding"
        if "gzip" not in request.headers.get("accept-encoding", ""):
            return Response(file.content, 200, headers, file.media_type)
        headers["Content-Encoding"] = "gzip"
        return Response(file.compressed, 200, headers, file.media_type)

    app.add_route("/", front)
    app.add_route("/docs", reference)
    app.add_route("/static/{edition}/{name:path}", static)


def content_policy(transfers: DirectTransfers | None) -> str:
    storage = ""
    if transfers:
        place = urlsplit(transfers.upload_form(UPLOADS + "origin", 1)[0])
        storage = f" {place.scheme}://{place.netloc}"
    return (
        f"default-src 'none'; script-src 'self'; style-src 'self' {EMPTY_STYLE}; "
        f"img-src 'self' data:; connect-src 'self'{storage}; "
        "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    )


def _as_hema_describes_itself() -> dict[str, str]:
    return {
        "name": "Homewatt",
        "version": version(),
        "description": "A home-energy assistant.",
        "docs": "/docs",
        "health": "/health",
    }
