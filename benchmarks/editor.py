"""The least of an editor: it talks to `bellcheck server`, and waits for each answer."""

import json
import subprocess
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any


class Editor:
    def __init__(
        self,
        bellcheck: Sequence[Any],
        capabilities: Mapping[str, Any] | None = None,
        **options: Any,
    ) -> None:
        self.process = subprocess.Popen(
            [*bellcheck, "server"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, **options
        )
        self.published: list[dict[str, Any]] = []
        self.versions: dict[str, int] = {}
        self._ids = count()
        self.request("initialize", processId=None, rootUri=None, capabilities=capabilities or {})
        self.notify("initialized")

    def __enter__(self) -> "Editor":
        return self

    def __exit__(self, *_: object) -> None:
        with self.process:
            self.process.kill()

    def quit(self) -> int:
        self.request("shutdown")
        self.notify("exit")
        return self.process.wait(60)

    def write(self, uri: str, text: str, language: str = "markdown") -> None:
        """Open the document, or replace its text."""
        version = self.versions[uri] = self.versions.get(uri, 0) + 1
        document = {"uri": uri, "version": version}
        if version == 1:
            opened = document | {"languageId": language, "text": text}
            self.notify("textDocument/didOpen", textDocument=opened)
        else:
            changes = [{"text": text}]
            self.notify("textDocument/didChange", textDocument=document, contentChanges=changes)

    def close(self, uri: str) -> None:
        del self.versions[uri]
        self.notify("textDocument/didClose", textDocument={"uri": uri})

    def diagnostics(self, uri: str) -> list[dict[str, Any]]:
        """The final ones. A hover is answered only once they have been published."""
        if uri in self.versions:
            self.hover(uri, 0, 0)
        return next(each["diagnostics"] for each in reversed(self.published) if each["uri"] == uri)

    def hover(self, uri: str, line: int, character: int) -> Any:
        at = {"line": line, "character": character}
        return self.request("textDocument/hover", textDocument={"uri": uri}, position=at)

    def actions(self, uri: str, range: Mapping[str, Any]) -> Any:
        asked = {"textDocument": {"uri": uri}, "range": range, "context": {"diagnostics": []}}
        return self.request("textDocument/codeAction", **asked)

    def notify(self, method: str, **params: Any) -> None:
        self._send({"method": method, "params": params})

    def request(self, method: str, **params: Any) -> Any:
        number = next(self._ids)
        self._send({"id": number, "method": method} | ({"params": params} if params else {}))
        while (message := self.receive()).get("id") != number or "method" in message:
            pass
        if "error" in message:
            raise RuntimeError(message["error"])
        return message["result"]

    def receive(self) -> dict[str, Any]:
        assert self.process.stdout
        headers = dict(line.decode().split(": ") for line in iter(self._header_line, b""))
        message = json.loads(self.process.stdout.read(int(headers["Content-Length"])))
        if message.get("method") == "textDocument/publishDiagnostics":
            self.published.append(message["params"])
        elif message.get("method") == "window/showMessage":
            raise RuntimeError(message["params"]["message"])
        return message

    def _header_line(self) -> bytes:
        assert self.process.stdout
        return self.process.stdout.readline().strip()

    def _send(self, message: dict[str, Any]) -> None:
        assert self.process.stdin
        body = json.dumps({"jsonrpc": "2.0"} | message).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()
