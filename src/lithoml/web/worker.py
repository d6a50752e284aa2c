"""The process that runs jobs. It gets each run's folder through a pipe."""

import os
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from multiprocessing import parent_process
from multiprocessing.connection import Connection
from pathlib import Path

from lithoml.errors import LithomlError
from lithoml.progress import Progress, silent
from lithoml.report.result import Result
from lithoml.web.commands import execute, shell_line
from lithoml.web.results import save_result
from lithoml.web.store import StoredRun, write_json
from lithoml.web.tools import TOOLS
from lithoml.web.wording import worded

_REHEARSALS = (["assess", "SrTiO3"], ["thermo", "--example"], ["cluster", "--example", "--jobs=1"])
_LONG_SECONDS = 30
"""After a longer job the process ends, to give its memory back."""


@contextmanager
def _pulse(run: StoredRun) -> Iterator[Progress]:
    """Yield a progress callback whose latest news is written twice a second, as a sign of life."""
    news, ended = {"task": "Reading the input", "done": 0, "total": 0}, threading.Event()

    def beat() -> None:
        while not ended.is_set():
            with suppress(LithomlError):  # on Windows, while the server has the file open
                write_json(run.folder / "progress.json", news.copy())
            ended.wait(0.5)

    threading.Thread(target=beat, daemon=True).start()
    try:
        yield lambda task, done, total: news.update(task=task, done=int(done), total=int(total))
    finally:
        ended.set()


def work(run: StoredRun) -> None:
    """Run the command, and store its result."""
    (command,) = run.commands
    with _pulse(run) as progress:
        try:
            result = _in_the_apps_words(execute(command, progress), run)
            save_result(result, run.folder / "0", [shell_line(command, run)], progress)
        except LithomlError as error:
            run.end("failed", run.named(str(error)), error.option)
        else:
            run.end("done")


def _in_the_apps_words(result: Result, run: StoredRun) -> Result:
    """Make a result speak of fields and columns by their labels, and of files by their names."""
    labels = {each.name: f"“{each.words}”" for each in result.columns if "_" in each.name}

    def spelling(text: str) -> str:
        text = worded(TOOLS[run.tool], run.named(text)).text
        return re.sub(r"`?(\w+)`?", lambda word: labels.get(word[1], word[0]), text)

    result = replace(result, notes=[*result.notes, *run.warnings]).reworded(spelling)
    table = result.table
    if "file" in table:
        table = table.assign(file=table["file"].map(lambda cell: run.names.get(cell, cell)))
    return replace(
        result,
        table=table,
        title=run.named(result.title),
        inputs=[Path(run.named(path.name)) for path in result.inputs],
        own_model=run.named(result.own_model),
    )


def _end_with_server() -> None:
    """When the server is gone, end this process and its own workers."""
    if server := parent_process():
        server.join()
    if sys.platform != "win32":
        os.killpg(os.getpid(), signal.SIGKILL)
    os._exit(1)


def serve_jobs(server: Connection, uploads: Path, data: Path) -> None:
    """Load what jobs need until the first one comes, then do one after another."""
    if sys.platform != "win32":
        os.setsid()
    os.chdir(uploads)
    os.environ["LITHOML_DATA"] = str(data)
    threading.Thread(target=_end_with_server, daemon=True).start()
    for command in _REHEARSALS:
        with suppress(LithomlError):
            for figure in () if server.poll() else execute(command, silent).figures[:1]:
                figure.render()
    while True:
        run = StoredRun.at(server.recv())
        start = time.monotonic()
        with (run.folder / "log.txt").open("wb") as log:
            for stream in (1, 2):
                os.dup2(log.fileno(), stream)
        work(run)
        if time.monotonic() - start > _LONG_SECONDS:
            server.close()
            return
        server.send("free")
