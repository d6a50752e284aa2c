"""The process that runs one job: `python -m lithoml.web.worker RUN_FOLDER`."""

import os
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from lithoml.errors import LithomlError
from lithoml.report.result import Result
from lithoml.web.commands import FAULTS, execute, explain, shell_line
from lithoml.web.results import save_result
from lithoml.web.store import Run, write_json

_OVERVIEW = (
    *("p_superconductor", "Tc_K", "Tc_low", "Tc_high", "score"),
    *("p_perovskite", "is_perovskite", "family", "p_network"),
)


class Pulse:
    """A progress callback that writes its latest news twice a second, as a sign of life."""

    def __init__(self, run: Run) -> None:
        self.path, self.news = run.folder / "progress.json", ("Reading the input", 0, 0)
        threading.Thread(target=self._beat, daemon=True).start()

    def __call__(self, task: str, done: int, total: int) -> None:
        self.news = task, int(done), int(total)

    def _beat(self) -> None:
        while True:
            with suppress(LithomlError):  # on Windows, while the server has the file open
                write_json(self.path, dict(zip(("task", "done", "total"), self.news, strict=True)))
            time.sleep(0.5)


def work(run: Run) -> None:
    """Run the commands, and store their results. It fails only if every command does."""
    pulse, faults = Pulse(run), []
    results: list[tuple[Result, list[str]]] = []
    for asked in run.commands:
        command = _with_formulas(asked, results[0][0].table) if results else asked
        try:
            results.append((_relabelled(execute(command, pulse), run), [shell_line(command, run)]))
        except FAULTS as error:
            faults.append((command[0], run.named(explain(error))))
    if not results:
        run.end("failed", faults[0][1])
        return
    if len(run.commands) > 1:
        lines = [line for _, lines in results for line in lines]
        results.insert(0, (_overview([result for result, _ in results], faults), lines))
    for number, (result, lines) in enumerate(results):
        save_result(result, run.folder / str(number), lines, pulse)
    run.end("done")


def _with_formulas(command: list[str], table: pd.DataFrame) -> list[str]:
    """Replace Materials Project ids by the formulas that `synth` found for them."""
    found = dict(zip(table.get("material_id", ()), table["formula"], strict=False))
    return [found.get(argument) or argument for argument in command]


def _relabelled(result: Result, run: Run) -> Result:
    """Make a result speak of files by the names that the user knows."""
    table = result.table
    if "file" in table:
        table = table.assign(file=table["file"].map(lambda cell: run.names.get(cell, cell)))
    return replace(
        result,
        table=table,
        title=run.named(result.title),
        summary=list(map(run.named, result.summary)),
        notes=list(map(run.named, result.notes)),
        methods=run.named(result.methods),
        inputs=[Path(run.named(path.name)) for path in result.inputs],
    )


def _overview(results: list[Result], faults: list[tuple[str, str]]) -> Result:
    """Put the main columns of several materials tools, which answer the same rows, side by side."""
    first = results[0].table
    table = first.loc[:, :"formula"].copy()
    for result in results:
        table = table.join(result.table[[name for name in _OVERVIEW if name in result.table]])
    codes = zip(*(result.table["flags"].fillna("") for result in results), strict=True)
    flags = [";".join(filter(None, dict.fromkeys(";".join(row).split(";")))) for row in codes]
    names = [name for name in first.columns[:1] if name != "formula"]
    return Result(
        title="Overview",
        table=table.assign(flags=pd.Series(flags)).rename(columns={"score": "synthesizability"}),
        shown=[
            *names,
            "formula",
            *(
                "synthesizability" if name == "score" else name
                for name in _OVERVIEW
                if name in table
            ),
            "flags",
        ],
        summary=[f"{result.title}: {result.summary[0]}" for result in results if result.summary],
        notes=[
            *dict.fromkeys(note for result in results for note in result.notes),
            *(f"No {command} results. {message}" for command, message in faults),
        ],
        flags={code: meaning for result in results for code, meaning in result.flags.items()},
    )


def _stop_with_the_server() -> None:
    """Wait for the server's end of stdin to close, then end this process and its own workers."""
    os.read(sys.stdin.fileno(), 1)
    os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    if sys.platform != "win32":
        threading.Thread(target=_stop_with_the_server, daemon=True).start()
    work(Run.at(Path(sys.argv[1])))
