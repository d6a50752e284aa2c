import os
import subprocess
import sys
import time

import httpx
import pytest

PATIENCE = int(os.environ.get("LITHOML_TEST_PATIENCE", 600))
"""Seconds after which a test gives up. Every wait ends as soon as its own condition holds."""


class App:
    """A real server on loopback, as `lithoml app` starts it."""

    patience = PATIENCE

    def __init__(self, home):
        self.home = home
        folders = dict.fromkeys(("LITHOML_HOME", "LITHOML_DATA", "XDG_CACHE_HOME"), str(home))
        self.environment = os.environ | folders
        self.start()

    def start(self):
        command = [sys.executable, "-m", "lithoml", "app", "--port", "0", "--no-browser"]
        self.process = subprocess.Popen(
            command, env=self.environment, stdout=subprocess.PIPE, text=True
        )
        self.url = self.process.stdout.readline().split()[3].rstrip("/")
        # A connection that is kept could be reused just as the server closes it.
        limits = httpx.Limits(max_keepalive_connections=0)
        self.http = httpx.Client(
            base_url=self.url, timeout=PATIENCE, limits=limits, trust_env=False
        )

    def stop(self):
        self.process.kill()
        self.process.communicate()
        self.http.close()

    def upload(self, name, content):
        return self.http.post("/uploads", params={"name": name}, content=content).json()["id"]

    def submit(self, tool, **values):
        values = {
            name: [value] if isinstance(value, str) else value for name, value in values.items()
        }
        return self.http.post(f"/tools/{tool}/runs", json=values)

    def wait(self, run, until=lambda status: status["state"] != "running"):
        for _ in range(10 * PATIENCE):
            if until(status := self.http.get(f"{run}/status").json()):
                return status
            time.sleep(0.1)
        raise TimeoutError(run)

    def wait_for_all(self):
        for run in (self.home / "v1" / "runs").iterdir():
            self.wait(f"/runs/{run.name}")

    def finish(self, tool, **values):
        run = self.submit(tool, **values).json()["location"]
        assert self.wait(run) == {"state": "done", "error": ""}
        return run


@pytest.fixture(scope="module")
def app(tmp_path_factory):
    running = App(tmp_path_factory.mktemp("home"))
    yield running
    running.stop()
