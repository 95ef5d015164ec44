"""One HTML file that holds its data, style and script, and can load nothing."""

import base64
import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from html import escape
from importlib.resources import files
from typing import IO, Any

import orjson

_OPENING = """<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>{style}</style>
</head>
<body>
"""
_CLOSING = "</body>\n</html>\n"


@dataclass(frozen=True)
class Page:
    """`package` holds NAME.html (the body), NAME.css and NAME.js. They follow base.css and base.js."""

    package: str
    name: str
    title: str
    libraries: tuple[str, ...] = ()  # the package's other scripts that NAME.js needs

    def write(self, stream: IO[bytes], about: Any, parts: Iterable[bytes]) -> None:
        """Each part comes from `encode`. The script gets `about`, and `records` from all the parts."""
        script = self._joined("js", *self.libraries)
        stream.write(self._opening(script) + self.source("html").encode())
        stream.write(b'<noscript>This page needs JavaScript.</noscript>\n<script id="data" ')
        stream.write(b'type="application/json">[' + _json(about))
        for part in parts:
            stream.write(part)
        stream.write(f"]</script>\n<script>{script}</script>\n{_CLOSING}".encode())

    def write_static(self, stream: IO[bytes], body: str) -> None:
        """A page with no script, from a body that is already escaped."""
        stream.write(self._opening(None) + (body + _CLOSING).encode())

    def source(self, kind: str, name: str | None = None) -> str:
        return files(self.package).joinpath(f"{name or self.name}.{kind}").read_text("utf-8")

    def _joined(self, kind: str, *libraries: str) -> str:
        base = files(__package__).joinpath(f"base.{kind}").read_text("utf-8")
        return "".join([base, *(self.source(kind, name) for name in (*libraries, self.name))])

    def _opening(self, script: str | None) -> bytes:
        style = self._joined("css")
        policy = f"default-src 'none'; form-action 'none'; style-src {_digest(style)}"
        if script:
            policy += f"; script-src {_digest(script)}"
        return _OPENING.format(policy=policy, title=escape(self.title), style=style).encode()


def encode(records: Iterable[Any]) -> bytes:
    """A part of a page's data. A worker can make it."""
    return b"".join(b",\n" + _json(record) for record in records)


def _json(data: Any) -> bytes:
    """With no "<", nothing in the data can end its script element."""
    return orjson.dumps(data).replace(b"<", b"\\u003c")


def _digest(source: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}'"
