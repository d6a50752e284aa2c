"""How long the warm app takes to answer, and to redraw a form. Seconds are on the clock.

python benchmarks/app.py
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from tempfile import TemporaryDirectory

import httpx

from lithoml import fetch_dataset

EXAMPLES = ("materials", "thermo", "screen", "proposal", "inspect", "cluster", "pu", "classify")


def timed(job: Callable[[], object]) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def seconds_to_answer(http: httpx.Client, tool: str) -> float:
    """From the button to the first page with its rows. Figures and downloads follow."""
    start = time.perf_counter()
    run = http.post(f"/tools/{tool}/example").json()["location"]
    while 'id="result"' not in http.get(run).text:
        time.sleep(0.05)
    http.get(f"{run}/0/rows").raise_for_status()
    seconds = time.perf_counter() - start
    while http.get(f"{run}/status").json()["state"] == "running":
        time.sleep(0.1)
    time.sleep(0.1)
    return seconds


def forms(http: httpx.Client) -> None:
    content = fetch_dataset("andes_tephra").read_bytes()
    file = [http.post("/uploads", params={"name": "andes.xlsx"}, content=content).json()["id"]]
    changes = {
        "first reading": {},
        "choosing a target": {"target": ["Volcano"]},
        "another change": {"target": ["Volcano"], "impute": ["median"]},
    }
    for name, values in changes.items():
        body = {"file": file, **values}
        seconds = timed(lambda body=body: http.post("/tools/classify/form", json=body))
        print(f"The form of the Andean tephra, {name}: {seconds:.2f} s")


def main() -> None:
    command = [sys.executable, "-m", "lithoml", "app", "--port", "0", "--no-browser"]
    with TemporaryDirectory() as home:
        environment = os.environ | {"LITHOML_HOME": home}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as app:
            try:
                address = app.stdout.readline().split()[3]
                with httpx.Client(base_url=address, timeout=120, trust_env=False) as http:
                    for tool in EXAMPLES:
                        seconds = min(seconds_to_answer(http, tool) for _ in range(2))
                        print(f"The example of {tool}: {seconds:.2f} s", flush=True)
                    forms(http)
            finally:
                app.terminate()


if __name__ == "__main__":
    main()
