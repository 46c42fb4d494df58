"""Loopback proxies that stand between the connector and a test's own server, to misbehave."""

import http.client
import ssl
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc

from support.waiting import PATIENCE


@dataclass
class Request:
    method: str
    path: str
    headers: http.client.HTTPMessage
    body: bytes
    upstream: str
    client_port: int

    def forward(self):
        """The real server's status, headers and body."""
        connection = http.client.HTTPConnection(self.upstream, timeout=PATIENCE)
        headers = {k: v for k, v in self.headers.items() if k.lower() != "host"}
        connection.request(self.method, self.path, self.body, headers)
        with connection.getresponse() as reply:
            kept = {k: v for k, v in reply.getheaders() if k.lower() in ("location", "range")}
            return reply.status, kept, reply.read()


@contextmanager
def rest_proxy(upstream_url, answer, certificate=None):
    """Yields a URL at which `answer(Request)` gives each reply. `certificate` holds its key too."""

    class Handler(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            upstream = upstream_url.removeprefix("http://")
            status, headers, body = answer(
                Request(
                    self.command, self.path, self.headers, body, upstream, self.client_address[1]
                )
            )
            self.send_response(status)
            for name, value in (headers | {"Content-Length": len(body)}).items():
                self.send_header(name, value)
            with suppress(ConnectionError):  # the test has killed the client
                self.end_headers()
                self.wfile.write(body)

        do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = relay

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        if certificate:
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            tls.load_cert_chain(certificate)
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def grpc_proxy(upstream, answer, certificate=None):
    """Yields an address at which `answer(method, requests, context, forward)` gives the replies.

    Messages are bytes, and every call is treated as a stream both ways.
    """
    limits = [("grpc.max_receive_message_length", -1), ("grpc.enable_http_proxy", 0)]

    class Handler(grpc.GenericRpcHandler):
        def service(self, details):
            def relay(requests, context):
                def forward(messages):
                    call = channel.stream_stream(details.method)(iter(messages))
                    context.add_callback(call.cancel)
                    try:
                        yield from call
                    except grpc.RpcError as error:
                        context.abort(error.code(), error.details())

                yield from answer(details.method.rsplit("/")[-1], requests, context, forward)

            return grpc.stream_stream_rpc_method_handler(relay)

    with grpc.insecure_channel(upstream, limits) as channel:
        server = grpc.server(ThreadPoolExecutor(8), [Handler()], options=limits)
        if certificate:
            pem = certificate.read_bytes()
            port = server.add_secure_port("127.0.0.1:0", grpc.ssl_server_credentials([(pem, pem)]))
        else:
            port = server.add_insecure_port("127.0.0.1:0")
        server.start()
        try:
            yield f"127.0.0.1:{port}"
        finally:
            server.stop(0).wait()
