"""An MCP server that is its own OAuth server, and a browser whose user agrees at once."""

import base64
import hashlib
import json
from contextlib import contextmanager
from urllib.parse import parse_qsl, urlencode, urlsplit
from urllib.request import ProxyHandler, build_opener

from tests.support.tools import McpHandler, over_http


class _Handler(McpHandler):
    def do_GET(self):  # noqa: N802
        server, (_, _, path, query, _) = self.server, urlsplit(self.path)
        if path == "/resource":
            self.send(200, {"resource": f"{server.url}/mcp", "authorization_servers": [server.url]})
        elif path == "/.well-known/oauth-authorization-server":
            names = {"authorization": "authorize", "token": "token", "registration": "register"}
            found = {f"{name}_endpoint": f"{server.url}/{path}" for name, path in names.items()}
            found |= {"issuer": server.url, "response_types_supported": ["code"]}
            self.send(200, found | {"code_challenge_methods_supported": ["S256"]})
        elif path == "/authorize":
            server.asked = dict(parse_qsl(query))
            answer = {"error": "access_denied"} if server.denies else {"code": "the-code"}
            answer["state"] = server.asked["state"]
            self.send(302, location=f"{server.asked['redirect_uri']}?{urlencode(answer)}")
        else:
            self.send(404)

    def do_POST(self):  # noqa: N802
        server = self.server
        if self.path == "/mcp" and self.headers["authorization"] == f"Bearer {server.token}":
            super().do_POST()
            return
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        if self.path == "/register":
            self.send(201, json.loads(body) | {"client_id": "sideroom-1"})
        elif self.path == "/token":
            self._token(dict(parse_qsl(body)))
        else:
            self.send(401, www_authenticate=f'Bearer resource_metadata="{server.url}/resource"')

    def _token(self, form):
        server = self.server
        digest = hashlib.sha256(form.get("code_verifier", "").encode()).digest()
        proof = base64.urlsafe_b64encode(digest).decode().rstrip("=")
        is_renewal = form.get("refresh_token") == f"refresh-secret-{server.issued}"
        if not (is_renewal or proof == server.asked["code_challenge"]):
            self.send(400, {"error": "invalid_grant"})
            return
        server.issued += 1
        server.token = f"access-secret-{server.issued}"
        tokens = {"access_token": server.token, "refresh_token": f"refresh-secret-{server.issued}"}
        self.send(200, tokens | {"token_type": "Bearer", "expires_in": 3600})


@contextmanager
def behind_a_sign_in(own):
    with over_http(own.journal, _Handler) as server:
        server.token, server.issued, server.denies = "none yet", 0, False
        own.name(own={"url": f"{server.url}/mcp"})
        yield server


def browse(url):
    with build_opener(ProxyHandler({})).open(url, timeout=20) as page:
        page.read()
