"""A scripted OpenAI-compatible server on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


@contextmanager
def serving(answer):
    """Gives its `url`, and the `requests` so far. `answer` maps a body to JSON, or to a status and headers."""
    requests = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            raw = self.rfile.read(int(self.headers["Content-Length"]))
            requests.append(SimpleNamespace(path=self.path, headers=self.headers, raw=raw, body=json.loads(raw)))
            given = answer(requests[-1].body)
            status, headers = given if isinstance(given, tuple) else (200, {})
            data = json.dumps(given if status == 200 else {"error": {"message": "refused"}}).encode()
            self.send_response(status)
            for header in {"Content-Type": "application/json", "Content-Length": len(data), **headers}.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}/v1", requests=requests)
        finally:
            server.shutdown()
