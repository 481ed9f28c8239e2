"""Requests to one OpenAI-compatible server: its key, retries, and errors in plain words."""

import logging
import os
import textwrap
from typing import Any, TypeVar

import httpx2
import tenacity
from pydantic import BaseModel, ValidationError

from sgraph.errors import ModelError
from sgraph.models.server.address import KEY_VARIABLE

log = logging.getLogger(__name__)

Body = TypeVar("Body", bound=BaseModel)

CONNECT_S = 5
# A server on a CPU can take minutes over a reply that waits behind others.
REPLY_S = 600
# Long enough for a server to restart or load a model.
PATIENCE_S = 60
FIRST_WAIT_S = 0.5
_LONGEST_WAIT_S = 8
_FEW_TRIES = 3
_BUSY = (408, 429, 502, 503, 504)


class BadRequest(ModelError):
    """The server refused what the request holds."""


class _Failure(ModelError):
    """One that may pass. With `lasting`, it is worth the whole of PATIENCE_S."""

    def __init__(self, message: str, lasting: bool, retry_after_s: float = 0) -> None:
        super().__init__(message)
        self.lasting, self.retry_after_s = lasting, retry_after_s


class Link:
    def __init__(self, url: str) -> None:
        self.url = url
        self._key = os.environ.get(KEY_VARIABLE, "").strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise ModelError(f"{KEY_VARIABLE} holds characters that no key has; set it again")
        self._has_answered = False
        self._client = httpx2.Client(
            headers={"Authorization": f"Bearer {self._key}"} if self._key else {},
            # Frames go to the named server alone. Naming a transport turns off environment proxies.
            transport=httpx2.HTTPTransport(),
            follow_redirects=False,
        )

    def request(self, path: str, kind: type[Body], body: dict[str, Any] | None = None) -> Body:
        """POST a body, or GET without one."""
        retrying = tenacity.Retrying(
            retry=tenacity.retry_if_exception_type(_Failure),
            wait=_wait_s,
            stop=_gives_up,
            before_sleep=_announce,
            reraise=True,
        )
        try:
            return kind.model_validate_json(retrying(self._send, path, body))
        except _Failure as failure:
            raise ModelError(str(failure)) from None
        except ValidationError:
            raise ModelError(
                f"the reply of {self.url}/{path} does not follow OpenAI's API; check the address"
            ) from None

    def _send(self, path: str, body: dict[str, Any] | None) -> bytes:
        url, wait_s = f"{self.url}/{path}", REPLY_S if body else CONNECT_S
        timeout = httpx2.Timeout(wait_s, connect=CONNECT_S)
        try:
            response = self._client.request(
                "POST" if body else "GET", url, json=body, timeout=timeout
            )
        except (httpx2.RequestError, httpx2.InvalidURL) as error:
            message = (
                f"no answer from the model server at {self.url} ({self._quote(str(error))}); "
                "start it, or check the address"
            )
            silent = isinstance(error, httpx2.TimeoutException)
            if isinstance(error, httpx2.ReadTimeout) or (silent and not self._has_answered):
                raise ModelError(message) from None
            raise _Failure(message, lasting=self._has_answered) from None
        self._has_answered = True
        if response.is_success:
            return response.content
        status = response.status_code
        message = f"{url} answered {status} ({self._quote(response.text)}); {_remedy(response)}"
        if status in _BUSY or response.is_server_error:
            after = response.headers.get("Retry-After", "")
            raise _Failure(message, status in _BUSY, int(after) if after.isdecimal() else 0)
        raise BadRequest(message) if status in (400, 422) else ModelError(message)

    def _quote(self, text: str) -> str:
        """Some servers repeat the key that they refuse."""
        text = text.replace(self._key, "***") if self._key else text
        return textwrap.shorten(text[:2000], 300, placeholder=" ...") or "no reason given"


def _remedy(response: httpx2.Response) -> str:
    if response.status_code in (401, 403):
        return f"put the server's key in {KEY_VARIABLE}"
    if 300 <= response.status_code < 400:
        return "redirects are not followed, so name the server's final address"
    if response.status_code in (404, 405):
        return "check the address and the model's name"
    if response.status_code in _BUSY:
        return "run the command again when the server is ready"
    return "check the server's log, that its model reads images, and that its context is big enough"


def _failure(state: tenacity.RetryCallState) -> _Failure:
    failure = state.outcome and state.outcome.exception()
    assert isinstance(failure, _Failure)
    return failure


def _wait_s(state: tenacity.RetryCallState) -> float:
    backoff = tenacity.wait_exponential(FIRST_WAIT_S, _LONGEST_WAIT_S)
    return max(backoff(state), _failure(state).retry_after_s)


def _gives_up(state: tenacity.RetryCallState) -> bool:
    out_of_time = tenacity.stop_before_delay(PATIENCE_S)(state)
    return out_of_time or (not _failure(state).lasting and state.attempt_number >= _FEW_TRIES)


def _announce(state: tenacity.RetryCallState) -> None:
    if state.attempt_number == _FEW_TRIES:
        log.warning("The model server is away or busy; trying for up to %d s", PATIENCE_S)
