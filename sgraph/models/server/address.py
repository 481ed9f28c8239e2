"""How a model on a server is named: http://HOST:PORT/v1#MODEL."""

from typing import NamedTuple, Self
from urllib.parse import urlsplit

from sgraph.errors import UsageError

KEY_VARIABLE = "SGRAPH_API_KEY"


class Address(NamedTuple):
    url: str
    model: str
    """Empty for the server's only model."""

    def __str__(self) -> str:
        return f"{self.url}#{self.model}"

    @classmethod
    def parse(cls, name: str) -> Self:
        """Errors do not repeat the name, which may hold a secret."""
        form = "name it as http://HOST:PORT#MODEL"
        try:
            parts = urlsplit(name.strip())
            usable = parts.hostname and parts.port != 0
        except ValueError:
            usable = False
        if not usable:
            raise UsageError(f"the server's address has no valid host and port; {form}")
        if "@" in parts.netloc + parts.path or parts.query:
            raise UsageError(
                f"a server's address must hold no password or query, since clips record it; "
                f"{form}, and put its key in {KEY_VARIABLE}"
            )
        path = parts.path.rstrip("/").removesuffix("/chat/completions") or "/v1"
        return cls(f"{parts.scheme}://{parts.netloc.lower()}{path}", parts.fragment)
