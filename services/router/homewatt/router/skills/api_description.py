"""Serving the OpenAPI description."""

from fastapi import FastAPI
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from homewatt.router.manifests import manifests
from homewatt.router.openapi import describe
from homewatt.shared.http.access import Gate
from homewatt.shared.http.web_routes import WebRoutes


@WebRoutes
def serve_description(app: FastAPI, gate: Gate) -> None:
    def description(request: Request) -> Response:
        return JSONResponse(describe(manifests(gate.admit(request, "public"))))

    app.add_route("/openapi.json", description)
