"""A server on loopback that does whatever a test tells it to."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Request(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        answer = self.server.answers.get(self.path, self.server.otherwise)
        try:
            answer(self) if callable(answer) else self.reply(answer)
        except ConnectionError:
            pass

    def reply(self, body=b"", status=200, **headers):
        self.send_response(status)
        for name, value in {"Content_Length": len(body), **headers}.items():
            if value is not None:
                self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body)

    def stall(self):
        self.server.closing.wait()

    def log_message(self, *_):
        pass


class SymbolServer(ThreadingHTTPServer):
    """`answers` maps a path to its contents, or to a function of the request."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Request)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.asked, self.closing = {}, [], threading.Event()
        self.otherwise = lambda request: request.reply(b"no such file", 404)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
