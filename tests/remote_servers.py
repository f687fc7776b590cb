"""Web and S3 servers on loopback."""

import json
import os
import shutil
import socket
import ssl
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import quote, urlsplit
from xml.etree import ElementTree

import pytest

LOOPBACK = "127.0.0.1"


def isolate(keyway):
    """Keeps the machine's proxies, keys and authorities from the command."""
    keyway.env = {
        name: value
        for name, value in keyway.env.items()
        if not name.lower().endswith("_proxy")
        and not name.startswith(("AWS_", "SSL_CERT_", "CURL_", "KEYWAY_HTTP_"))
    } | {"KEYWAY_HTTP_ATTEMPTS": "2"}
    return keyway


def make_certificate(folder, name=f"IP:{LOOPBACK}"):
    """A self-signed certificate, with its key in the same file."""
    path = folder / "certificate.pem"
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=test -days 2"
    )
    made = subprocess.run(
        [*command.split(), "-addext", f"subjectAltName={name}", "-keyout", "-"],
        capture_output=True,
        check=True,
    )
    path.write_bytes(made.stdout)
    return path


def reply(body=b"", status=200, **headers):
    """A whole HTTP reply. A header that is None is left out."""
    body = body.encode() if isinstance(body, str) else body
    headers = {"Content_Length": len(body), "Connection": "close"} | headers
    lines = [f"{name.replace('_', '-')}: {value}\r\n" for name, value in headers.items() if value is not None]
    return f"HTTP/1.1 {status} Status\r\n{''.join(lines)}\r\n".encode() + body


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self)
        replies = self.server.replies.get(urlsplit(self.path).path, [reply(status=404)])
        answer = replies.pop(0) if len(replies) > 1 else replies[0]
        self.wfile.write(answer(self) if callable(answer) else answer)
        if self.server.lingers:
            self.rfile.read()

    do_DELETE = do_GET

    def log_message(self, *arguments):
        pass


class Web(ThreadingHTTPServer):
    """Answers each path with its replies in turn, then with the last. One may be a function."""

    lingers = False  # stay silent after the reply, until the client leaves

    def __init__(self, certificate):
        super().__init__((LOOPBACK, 0), Handler)
        self.replies, self.requests = {}, []
        self.url = f"{'https' if certificate else 'http'}://{LOOPBACK}:{self.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            self.socket = context.wrap_socket(self.socket, server_side=True)

    def serve(self, path, *replies):
        self.replies[path] = list(replies)
        return self.url + path


@contextmanager
def web_server(certificate=None):
    with Web(certificate) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


def free_ports(count):
    with ExitStack() as stack:
        return [
            stack.enter_context(socket.create_server((LOOPBACK, 0))).getsockname()[1] for _ in range(count)
        ]


class Seaweed:
    """Anyone may write in the bucket `private`, but only the keys in `env` read outside its folder `public`.

    There is one bucket, as a new server takes 15 s to make room for a second.
    """

    def __init__(self, port):
        self.port = port
        self.url = f"http://{LOOPBACK}:{port}"
        self.env = {
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ACCESS_KEY_ID": "id",
            "AWS_SECRET_ACCESS_KEY": "se/cr+et",
        }

    def request(self, method, target, body=None):
        connection = HTTPConnection(LOOPBACK, self.port, timeout=30)
        try:
            connection.request(method, target, body)
            response = connection.getresponse()
            content = response.read()
        finally:
            connection.close()
        if response.status != 200:
            raise OSError(f"{method} {target}: {response.status} {content}")
        return content

    def make_bucket(self, name):
        signed = ["--aws-sigv4", "aws:amz:us-east-1:s3", "--user", "id:se/cr+et"]
        payload = ["--header", "x-amz-content-sha256: UNSIGNED-PAYLOAD"]
        command = [
            "curl",
            "--silent",
            "--noproxy",
            "*",
            "--request",
            "PUT",
            *signed,
            *payload,
            f"{self.url}/{name}",
        ]
        if subprocess.run(command, capture_output=True, check=False).returncode:
            raise OSError("no answer")

    def put(self, path, content):
        self.request("PUT", quote(f"/{path}"), content.encode() if isinstance(content, str) else content)
        return f"s3://{path}"

    def keys(self, bucket, prefix):
        listing = self.request("GET", f"/{bucket}?list-type=2&prefix={quote(prefix)}")
        return [key.text for key in ElementTree.fromstring(listing).iterfind(".//{*}Key")]


def seaweed_command(folder, s3_port, other_ports):
    identities = [
        {"name": "anonymous", "actions": ["Write", "List", "Read:private/public/*"]},
        {
            "name": "owner",
            "credentials": [{"accessKey": "id", "secretKey": "se/cr+et"}],
            "actions": ["Admin"],
        },
    ]
    (folder / "s3.json").write_text(json.dumps({"identities": identities}))
    options = f"""-ip={LOOPBACK} -ip.bind={LOOPBACK} -master.telemetry=false -master.peers=none -dir=.
        -master.volumeSizeLimitMB=16 -volume.max=64 -volume.minFreeSpace=0
        -filer -filer.localSocket=filer.sock
        -s3 -s3.config=s3.json -s3.localSocket=s3.sock -s3.port={s3_port} -s3.port.iceberg=0""".split()
    names = (
        "master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc"
    )
    weed = os.environ.get("WEED") or shutil.which("weed")
    assert weed, "SeaweedFS is missing: run `make test-servers`, or set WEED"
    return [weed, "server", *options, *(f"-{name}={port}" for name, port in zip(names.split(), other_ports))]


@pytest.fixture(scope="session")
def seaweed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("seaweed")
    port, *others = free_ports(8)
    server = Seaweed(port)
    command = seaweed_command(folder, port, others)
    with open(folder / "log", "wb") as log:
        process = subprocess.Popen(command, cwd=folder, env={"HOME": str(folder)}, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 60
        while True:
            try:
                server.make_bucket("private")
                server.put("private/ready", "x")
                break
            except OSError as fault:
                alive = process.poll() is None and time.monotonic() < deadline
                assert alive, f"{fault}\n{(folder / 'log').read_text()[-2000:]}"
                time.sleep(0.1)
        yield server
    finally:
        process.kill()
        process.wait()
