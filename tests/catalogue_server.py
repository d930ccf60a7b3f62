"""Every tariff catalogue on one loopback port, each as its publisher documents it.

Ratebook and the two lists are plain files. URDB follows openei.org/services/doc/rest/util_rates,
the CDR its Consumer Data Standards, and Octopus its REST API and replies saved from it.
"""

import json
import re
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit

URDB_KEY = "key-of-the-test"
_MANIFEST_FIELDS = ("slug", "utility_display", "state", "plan_name", "label", "source_url", "note")


def settings_for(url):
    return {
        "HOMEWATT_RATEBOOK_URL": f"{url}/ratebook",
        "HOMEWATT_ZIP_TABLE_URL": f"{url}/zip.csv",
        "HOMEWATT_URDB_URL": url,
        "HOMEWATT_CDR_URL": f"{url}/cdr",
        "HOMEWATT_CDR_RETAILERS_URL": f"{url}/retailers.json",
        "HOMEWATT_OCTOPUS_URL": url,
    }


class CatalogueServer(ThreadingHTTPServer):
    """`files` are by path. `unit_rates(code, start, end)` gives (pence, from, to), or None."""

    request_queue_size = 64

    def __init__(self, files, urdb=(), cdr=(), products=(), postcodes=None, unit_rates=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.urdb, self.cdr, self.products = files, urdb, cdr, products
        self.postcodes, self.unit_rates = postcodes or {}, unit_rates
        self.most_in_a_page = 1000
        self.failure = None  # a status and a body, for every request
        self.asked = []
        self.settings = settings_for(f"http://127.0.0.1:{self.server_port}")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, path, query, version):
        if self.failure:
            return self.failure
        if path in self.files:
            return 200, self.files[path]
        if path == "/utility_rates":
            return self._urdb(query)
        if path == "/retailers.json":
            brands = sorted({(plan["brand"].strip(), plan["brandName"]) for plan in self.cdr})
            base = "https://cdr.invalid"
            return 200, {
                "data": [
                    {"brandName": name, "productReferenceDataBaseUri": f"{base}/{slug}"}
                    for slug, name in brands
                ]
            }
        if found := re.fullmatch(r"/cdr/([^/]+)/cds-au/v1/energy/plans(?:/(.+))?", path):
            return self._cdr(found[1], found[2], query, version)
        return self._octopus(path, query)

    def _urdb(self, query):
        if query.get("api_key") != URDB_KEY:
            return 403, {"error": {"code": "API_KEY_INVALID"}}
        assert {"version", "format"} <= query.keys() and int(query["limit"]) <= 500
        items = [
            item
            for item in self.urdb
            if str(item["eiaid"]) == query.get("eia", str(item["eiaid"]))
            and item["sector"] == query.get("sector", item["sector"])
            and (item["approved"] or query.get("approved") != "true")
        ]
        order = query.get("orderby", "label")
        items.sort(key=lambda item: item.get(order, 0), reverse=query.get("direction") == "desc")
        if query.get("detail") != "full":
            items = [{k: v for k, v in item.items() if "energy" not in k} for item in items]
        return 200, {"items": items[int(query.get("offset", 0)) :][: int(query["limit"])]}

    def _cdr(self, brand, plan_id, query, version):
        if version != ("3" if plan_id else "1"):
            return 406, {"errors": [{"code": "urn:au-cds:error:cds-all:Header/UnsupportedVersion"}]}
        plans = [plan for plan in self.cdr if plan["brand"].strip() == brand]
        if plan_id:
            found = [plan for plan in plans if plan["planId"] == plan_id]
            return (200, {"data": found[0], "links": {}, "meta": {}}) if found else (404, {})
        assert int(query.get("page-size", 25)) <= 1000
        size = min(int(query.get("page-size", 25)), self.most_in_a_page)
        page = plans[(int(query.get("page", 1)) - 1) * size :][:size]
        listed = [{k: v for k, v in plan.items() if k != "electricityContract"} for plan in page]
        meta = {"totalRecords": len(plans), "totalPages": -(-len(plans) // size)}
        return 200, {"data": {"plans": listed}, "links": {}, "meta": meta}

    def _octopus(self, path, query):
        def listing(results):
            return 200, {"count": len(results), "next": None, "previous": None, "results": results}

        if path == "/v1/industry/grid-supply-points/":
            region = self.postcodes.get(query["postcode"].replace(" ", ""))
            return listing([{"group_id": f"_{region}"}] if region else [])
        if path == "/v1/products/":
            return listing(
                [{k: v for k, v in p.items() if "tariffs" not in k} for p in self.products]
            )
        for product in self.products:
            if path == f"/v1/products/{product['code']}/":
                return 200, {k: v for k, v in product.items() if k != "direction"}
        found = re.fullmatch(
            r"/v1/products/(.+)/electricity-tariffs/E-1R-.+/standard-unit-rates/", path
        )
        if found and self.unit_rates:
            span = (datetime.fromisoformat(query[key]) for key in ("period_from", "period_to"))
            if (rates := self.unit_rates(found[1], *span)) is not None:
                newest_first = [_unit_rate(*rate) for rate in reversed(list(rates))]
                return listing(newest_first[: int(query.get("page_size", 100))])
        return 404, {"detail": "Not found."}


def ratebook_files(entries):
    """From manifest entries, each with its plan's own file under `plan`."""
    manifest = [
        {field: entry[field] for field in _MANIFEST_FIELDS if field in entry} for entry in entries
    ]
    plans = {f"/ratebook/tariffs/{entry['slug']}.json": entry["plan"] for entry in entries}
    return {"/ratebook/manifest.json": {"snapshot": "made-up", "tariffs": manifest}, **plans}


def _unit_rate(pence, start, end):
    def stamp(instant):
        return instant and instant.astimezone(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")

    prices = {"value_exc_vat": round(pence / 1.05, 4), "value_inc_vat": pence}
    return {**prices, "valid_from": stamp(start), "valid_to": stamp(end), "payment_method": None}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        self.server.asked.append(self.path)
        query = dict(parse_qsl(url.query))
        status, body = self.server.answer(unquote(url.path), query, self.headers.get("x-v"))
        self.send_response(status)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else json.dumps(body).encode())

    def log_message(self, *_):
        pass
