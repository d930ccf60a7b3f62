"""A local server that follows Open-Meteo's documented replies and errors.

The temperature in °C is the hour of the day in UTC. Radiation is ten times the hour that it is
stamped with, so a test can tell which hour a figure came from.
"""

import json
import threading
from datetime import UTC, date, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

VARIABLES = {
    "temperature_2m": lambda hour: hour,
    "apparent_temperature": lambda hour: hour - 2,
    "relative_humidity_2m": lambda _: 55,
    "wind_speed_10m": lambda _: 5,
    "cloud_cover": lambda _: 90,
    "shortwave_radiation": lambda hour: 10 * hour,
    "direct_normal_irradiance": lambda _: 0,
    "diffuse_radiation": lambda hour: 10 * hour,
    "precipitation": lambda hour: 2.54 * (hour == 20),
    "weather_code": lambda hour: 63 if hour == 20 else 3,
    "precipitation_probability": lambda hour: 80 if hour == 20 else 5,
}
DENVER = {"name": "Denver", "admin1": "Colorado", "country": "United States", "id": 1}
DENVER |= {"latitude": 39.73915, "longitude": -104.9847, "timezone": "America/Denver"}


class OpenMeteoServer(ThreadingHTTPServer):
    def __init__(self, today):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.today = f"http://127.0.0.1:{self.server_port}", today
        self.requests = []
        self.faults = []  # the status and body of the next replies
        self.awake = threading.Event()  # cleared, it takes requests and does not answer
        self.awake.set()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def reply(self, path, query):
        if path == "/v1/search":
            found = {"results": [DENVER]} if query["name"].lower().startswith("denver") else {}
            return 200, found | {"generationtime_ms": 0.5}
        names, today = query["hourly"].split(","), self.today()
        if path == "/v1/forecast":
            first = today - timedelta(int(query["past_days"]))
            last, known = today + timedelta(int(query["forecast_days"]) - 1), date.max
        else:
            first, last = (date.fromisoformat(query[end]) for end in ("start_date", "end_date"))
            known = today - timedelta(5)
            if "precipitation_probability" in names or first.year < 1940 or last > today:
                return 400, {"error": True, "reason": "Parameter is out of allowed range"}
        if query["timeformat"] != "unixtime" or not set(names) <= set(VARIABLES):
            return 400, {"error": True, "reason": "Cannot initialize WeatherVariable"}
        start = datetime(first.year, first.month, first.day, tzinfo=UTC)
        times = [start + timedelta(hours=n) for n in range(24 * ((last - first).days + 1))]
        hourly = {
            n: [VARIABLES[n](t.hour) if t.date() < known else None for t in times] for n in names
        }
        return 200, {"hourly": hourly | {"time": [int(time.timestamp()) for time in times]}}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url, server = urlsplit(self.path), self.server
        query = dict(parse_qsl(url.query))
        server.requests.append((url.path, query))
        if not server.awake.is_set():
            server.awake.wait(10)
            return
        status, body = server.faults.pop(0) if server.faults else server.reply(url.path, query)
        content = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
