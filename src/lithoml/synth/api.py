"""A small client of the Materials Project API.

The key goes into one request header and nowhere else. No message quotes the server or the HTTP
library, since either may repeat it.
"""

import os
import time
from collections.abc import Iterator, Sequence
from typing import Any

import requests

from lithoml.errors import DatasetError
from lithoml.io.material_ids import material_id

ENDPOINT = "https://api.materialsproject.org"
TIMEOUT_SECONDS = 20.0
IDS_PER_REQUEST = 100
ATTEMPTS = 4
LONGEST_WAIT_SECONDS = 30

_BUSY = (429, 502, 503, 504)
_REFUSALS = {
    401: "refused the key. Check MP_API_KEY",
    403: "refused the key. Check MP_API_KEY",
    429: "is limiting your requests. Try again later",
}


def live_formulas(ids: Sequence[str], key: str) -> Iterator[tuple[str, str]]:
    """Yield each id that the API knows, with its formula. Raise DatasetError when it fails."""
    url = f"{(os.environ.get('MP_API_ENDPOINT') or ENDPOINT).rstrip('/')}/materials/summary/"
    with requests.Session() as session:
        session.headers["x-api-key"] = key
        for start in range(0, len(ids), IDS_PER_REQUEST):
            yield from _pages(session, url, ids[start : start + IDS_PER_REQUEST])


def _pages(session: requests.Session, url: str, ids: Sequence[str]) -> Iterator[tuple[str, str]]:
    query = {
        "material_ids": ",".join(ids),
        "_fields": "material_id,formula_pretty",
        "_limit": IDS_PER_REQUEST,
    }
    seen, total = 0, len(ids)
    while seen < total:
        reply = _get(session, url, query | {"_skip": seen})
        try:
            page = reply.json()
            entries = [(material_id(e["material_id"]), e["formula_pretty"]) for e in page["data"]]
            total = min(total, page.get("meta", {}).get("total_doc", 0)) if entries else 0
        except (ValueError, LookupError, TypeError, AttributeError):
            raise _failure("sent a reply that cannot be read. Check MP_API_ENDPOINT") from None
        seen += len(entries)
        yield from ((name, text) for name, text in entries if name and isinstance(text, str))


def _get(session: requests.Session, url: str, query: dict[str, Any]) -> requests.Response:
    for attempt in range(1, ATTEMPTS + 1):
        try:
            # A redirect would carry the key to whatever host it names.
            reply = session.get(url, params=query, timeout=TIMEOUT_SECONDS, allow_redirects=False)
        except requests.Timeout:
            raise _failure(f"timed out after {TIMEOUT_SECONDS:g} s. Try again later") from None
        except (requests.RequestException, ValueError):
            raise _failure("could not be asked. Check the connection and MP_API_KEY") from None
        status, asked = reply.status_code, reply.headers.get("Retry-After", "")
        if status == requests.codes.ok:
            return reply
        wait = int(asked) if asked.isdecimal() else attempt
        if status not in _BUSY or attempt == ATTEMPTS or wait > LONGEST_WAIT_SECONDS:
            break
        time.sleep(wait)
    raise _failure(f"{_REFUSALS.get(status, 'failed. Try again later')} (HTTP {status})")


def _failure(what: str) -> DatasetError:
    return DatasetError(f"The Materials Project API {what}.")
