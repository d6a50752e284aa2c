"""The manual's commands and examples are run, and its links followed."""

import doctest
import re
import shlex
from pathlib import Path

import pytest

import lithoml
from lithoml.cli.main import program
from lithoml.io import materials
from lithoml.screening import about as screening

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in (ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md")))}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGES[page].read_text(encoding="utf-8"))


def commands(texts):
    lines = "\n".join(texts).replace("\\\n", " ").splitlines()
    return [shlex.split(line.removeprefix("$ "), comments=True) for line in lines if line.strip()]


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh")])
def test_commands_run(page, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, *arguments in commands(blocks(page, "sh")):
        done = run(*arguments)
        assert (name, done.status) == ("lithoml", 0), done.err


@pytest.mark.parametrize("page", PAGES)
def test_commands_that_need_a_users_files_at_least_parse(page):
    text = PAGES[page].read_text(encoding="utf-8").replace("\\|", "|")
    shown = [line for block in blocks(page, "console") for line in commands([block]) if line]
    shown += commands(re.findall(r"\| `(lithoml [a-z]+ [^`A-Z][^`]*)` \|", text))
    for name, *arguments in shown:
        command = program()
        while name == "lithoml" and hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        if name == "lithoml":
            assert command.make_context(command.name, arguments).args == []


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "python")])
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        if block.startswith(">>>"):
            examples = doctest.DocTestParser().get_doctest(block, names, page, None, 0)
            assert doctest.DocTestRunner().run(examples).failed == 0
        else:
            exec(block, names)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    text = PAGES[page].read_text(encoding="utf-8")
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.is_file(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_every_public_name_exists_and_is_in_the_manual():
    manual = " ".join(path.read_text(encoding="utf-8") for path in PAGES.values())
    for name in lithoml.__all__:
        assert getattr(lithoml, name).__doc__
        assert name in manual or name.startswith(("train_", "validate_"))


def test_every_flag_of_reading_and_of_screening_is_in_the_manual():
    text = "".join(PAGES[x].read_text(encoding="utf-8") for x in ("formulas.md", "screening.md"))
    codes = {*materials.FLAGS, *screening.FLAGS} - {"under_pressure", "unsupported_element"}
    assert [code for code in codes if f"`{code}`" not in text] == []
