"""Open a form of the app at the given address, run its example and fetch the result."""

import json
import sys
import time
from urllib.request import urlopen

PATIENCE_SECONDS = 180


def fetch(path: str, body: bytes | None = None) -> bytes:
    with urlopen(sys.argv[1].rstrip("/") + path, body, PATIENCE_SECONDS) as response:
        return response.read()


for page in ("/", "/tools/thermo", "/static/form.js", "/static/report/report.css"):
    fetch(page)
run = json.loads(fetch("/tools/thermo/example", b""))["location"]
deadline = time.monotonic() + PATIENCE_SECONDS
while (status := json.loads(fetch(f"{run}/status")))["state"] == "running":
    assert time.monotonic() < deadline, status
    time.sleep(0.3)
assert status["state"] == "done", status
assert b"<table" in fetch(run)
sys.stdout.write("lithoml app works\n")
