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
from lithoml.io.material_objects import crystal_from_json
from lithoml.io.materials import ProjectEntry
from lithoml.io.structure import built

ENDPOINT = "https://api.materialsproject.org"
TIMEOUT_SECONDS = 20.0
IDS_PER_REQUEST = 100
ATTEMPTS = 4
LONGEST_WAIT_SECONDS = 30

_BUSY = (429, 502, 503, 504)


def live_entries(
    ids: Sequence[str], key: str, structures: bool
) -> Iterator[tuple[str, ProjectEntry]]:
    """Yield each id that the API knows, with its entry. Raise DatasetError when it fails."""
    url = f"{(os.environ.get('MP_API_ENDPOINT') or ENDPOINT).rstrip('/')}/materials/summary/"
    fields = {"_fields": "material_id,formula_pretty,deprecated" + ",structure" * structures}
    # The server drops the prefix of an mvc- id, and would answer for another material.
    asked = [name for name in ids if name.startswith("mp-")]
    with requests.Session() as session:
        session.headers["x-api-key"] = key
        for query in (fields, fields | {"deprecated": "true"}):  # It hides those unless asked.
            found = set()
            for start in range(0, len(asked), IDS_PER_REQUEST):
                for name, entry in _pages(
                    session, url, asked[start : start + IDS_PER_REQUEST], query
                ):
                    found.add(name)
                    yield name, entry
            asked = [name for name in asked if name not in found]


def _pages(
    session: requests.Session, url: str, ids: Sequence[str], query: dict[str, Any]
) -> Iterator[tuple[str, ProjectEntry]]:
    query = {"material_ids": ",".join(ids), **query, "_limit": IDS_PER_REQUEST}
    seen, total = 0, len(ids)
    while seen < total:
        reply = _get(session, url, query | {"_skip": seen})
        try:
            page = reply.json()
            entries = [_entry(each, "deprecated" in query) for each in page["data"]]
            total = min(total, page.get("meta", {}).get("total_doc", 0)) if entries else 0
        except (ValueError, LookupError, TypeError, AttributeError):
            raise _failure("sent a reply that cannot be read. Check MP_API_ENDPOINT") from None
        seen += len(entries)
        yield from ((name, x) for name, x in entries if name in ids and isinstance(x.formula, str))


def _entry(sent: dict[str, Any], is_deprecated: bool) -> tuple[str, ProjectEntry]:
    """A malformed structure costs only its own entry, which keeps the formula."""
    name, structure = material_id(sent["material_id"]) or "", None
    if stored := sent.get("structure"):
        structure = built(name, lambda: crystal_from_json(stored))
    return name, ProjectEntry(
        sent["formula_pretty"], structure, bool(sent.get("deprecated", is_deprecated))
    )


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
    raise _failure(f"{_cause(status)} (HTTP {status})")


def _cause(status: int) -> str:
    if status in (401, 403):
        return "refused the key. Check MP_API_KEY"
    if status == 429:
        return "is limiting your requests. Try again later"
    if status >= 500:
        return "is busy or down. Try again later"
    return "refused the request, and would do so again. Check the ids and MP_API_ENDPOINT"


def _failure(what: str) -> DatasetError:
    return DatasetError(f"The Materials Project API {what}.")
