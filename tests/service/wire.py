"""HTTP on loopback: requests as data, and replies that can be chunked, slowed, stalled or cut."""
import json
import re
import socket
import ssl
import sys
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, unquote, urlsplit


@dataclass
class Request:
    method: str
    target: str
    headers: object
    body: bytes
    received: float = field(default_factory=time.monotonic)

    def __post_init__(self):
        parts = urlsplit(self.target)
        self.path = parts.path
        self.segments = [unquote(segment) for segment in parts.path.split("/")[1:]]
        self.query = dict(parse_qsl(parts.query))
        self.form, self.file_name, self.file = {}, None, None
        boundary = re.search(r"boundary=(.+)", self.headers.get("Content-Type", ""))
        if boundary:
            for part in self.body.split(b"--" + boundary[1].encode())[1:-1]:
                self._read_part(*part[:-2].split(b"\r\n\r\n", 1))

    def _read_part(self, head, content):
        names = dict(re.findall(r'(\w+)="([^"]*)"', head.decode()))
        if names["name"] == "file" and "filename" in names:
            self.file_name, self.file = names["filename"], content
        else:
            self.form[names["name"]] = content.decode()


@dataclass
class Reply:
    status: int = 200
    body: object = b""  # bytes, or a list of them
    headers: dict = field(default_factory=dict)
    chunk: object = None  # None: a Content-Length; 0: one HTTP chunk; N: chunks of N bytes
    rate: object = None  # bytes a second
    cut_at: object = None  # hang up after this many bytes of the body
    stall_at: object = None  # go silent there until `resume` is set
    drop: bool = False  # hang up without a word
    stalled: threading.Event = field(default_factory=threading.Event)
    resume: threading.Event = field(default_factory=threading.Event)
    delivered: threading.Event = field(default_factory=threading.Event)

    @property
    def parts(self):
        return [self.body] if isinstance(self.body, bytes) else self.body

    @property
    def size(self):
        return sum(map(len, self.parts))


def json_reply(value, status=200, **faults):
    body = json.dumps(value, separators=(",", ":"), ensure_ascii=False).encode()
    return Reply(status, body, {"Content-Type": "application/json"}, **faults)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def serve(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        reply = self.server.dispatch(Request(self.command, self.path, self.headers, body))
        try:
            whole = not reply.drop and self.send(reply)
        except OSError:
            whole = False
        self.close_connection = self.close_connection or not whole

    do_GET = do_POST = do_DELETE = serve

    def send(self, reply):
        self.send_response(reply.status)
        for name, value in reply.headers.items():
            self.send_header(name, value)
        if reply.chunk is None:
            self.send_header("Content-Length", str(reply.size))
        else:
            self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        if reply.chunk == 0:
            self.wfile.write(b"%x\r\n" % reply.size)
        if not self.send_body(reply):
            return False
        reply.delivered.set()
        if reply.chunk is not None:
            self.wfile.write(b"0\r\n\r\n" if reply.chunk else b"\r\n0\r\n\r\n")
        return True

    def send_body(self, reply):
        step = reply.chunk or (1 << 16 if reply.rate else 1 << 22)
        started, sent = time.monotonic(), 0
        for view in map(memoryview, reply.parts):
            while view:
                if sent == reply.stall_at:
                    reply.stalled.set()
                    while not (reply.resume.wait(0.02) or self.server.stopping.is_set()):
                        pass
                if sent == reply.cut_at or self.server.stopping.is_set():
                    return False
                stops = [at - sent for at in (reply.cut_at, reply.stall_at) if at and at > sent]
                piece = view[:min([step, *stops])]
                self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece) if reply.chunk else piece)
                view, sent = view[len(piece):], sent + len(piece)
                if reply.rate:
                    time.sleep(max(0, started + sent / reply.rate - time.monotonic()))
        return True


class Server(ThreadingHTTPServer):
    """Answers from `script`, else from `answer`, and keeps every request in `requests`."""
    request_queue_size = 128

    def __init__(self, port=0, certificate=None):
        super().__init__(("127.0.0.1", port), Handler)
        self.requests, self.scripts = [], {}
        self.stopping, self.lock = threading.Event(), threading.Lock()
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)
        self.url = f"http{'s' if certificate else ''}://127.0.0.1:{self.server_address[1]}"

    def server_bind(self):
        self.socket.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self.socket.bind(self.server_address)  # the inherited method also asks DNS for a name
        self.server_address = self.socket.getsockname()

    def handle_error(self, request, client_address):
        if not isinstance(sys.exc_info()[1], OSError):  # clients hang up on purpose
            super().handle_error(request, client_address)

    def start(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def stop(self):
        self.stopping.set()
        self.shutdown()
        self.server_close()

    def script(self, route, *replies):
        """Gives these in turn to "METHOD /path"; the last one repeats. None is the usual answer."""
        self.scripts[route] = list(replies)

    def dispatch(self, request):
        with self.lock:
            self.requests.append(request)
            queue = (self.scripts.get(f"{request.method} {request.target}")
                     or self.scripts.get(f"{request.method} {request.path}") or [None])
            reply = queue.pop(0) if len(queue) > 1 else queue[0]
        if reply is None:
            return self.answer(request)
        return reply(request) if callable(reply) else reply

    def answer(self, request):
        return json_reply({"detail": "Not Found"}, 404)
