"""The manual's commands and examples are run, and its links followed."""

import doctest
import re
import runpy
import shlex
import shutil
from itertools import takewhile
from pathlib import Path

import pytest

import lithoml
from lithoml.cli.main import program
from lithoml.datasets.registry import registry
from lithoml.io import materials
from lithoml.screening import about as screening

ROOT = Path(__file__).parents[1]
TUTORIALS = {path.name: path for path in sorted(ROOT.glob("docs/tutorials/*.md"))}
PAGES = {
    path.name: path
    for path in (ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted(ROOT.glob("docs/**/*.md")))
}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGES[page].read_text(encoding="utf-8"))


def commands(texts):
    lines = (line.removeprefix("$ ") for line in "\n".join(texts).splitlines())
    return [words for line in lines if (words := shlex.split(line, comments=True))]


def pages_with(language):
    return [page for page in PAGES if blocks(page, language) and page not in TUTORIALS]


def commands_in_tables(page):
    text = PAGES[page].read_text(encoding="utf-8").replace("\\|", "|")
    return re.findall(r"\| `(lithoml [a-z]+ [^`A-Z][^`]*)` \|", text)


def run_python(block, names):
    if block.startswith(">>>"):
        examples = doctest.DocTestParser().get_doctest(block, names, "the manual", None, 0)
        assert doctest.DocTestRunner().run(examples, clear_globs=False).failed == 0
        names.update(examples.globs)
    else:
        exec(block, names)


@pytest.mark.parametrize("page", pages_with("sh"))
def test_commands_run(page, run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, *arguments in commands(blocks(page, "sh")):
        done = run(*arguments)
        assert (name, done.status) == ("lithoml", 0), done.err


@pytest.mark.parametrize("page", PAGES)
def test_commands_that_need_a_users_files_at_least_parse(page):
    for name, *arguments in commands([*blocks(page, "console"), *commands_in_tables(page)]):
        command = program()
        while name == "lithoml" and hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        if name == "lithoml":
            assert command.make_context(command.name, arguments).args == []


@pytest.mark.parametrize("page", PAGES)
def test_commands_suit_windows_too(page):
    """cmd has no single quotes, and does not continue a line with a backslash."""
    inline = re.findall(r"`(lithoml [^`]*)`", PAGES[page].read_text(encoding="utf-8"))
    lines = "\n".join([*blocks(page, "sh"), *blocks(page, "console"), *inline]).splitlines()
    assert [x for x in lines if "'" in re.sub(r'"[^"]*"', "", x) or x.endswith("\\")] == []


@pytest.mark.parametrize("page", pages_with("python"))
def test_python_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for block in blocks(page, "python"):
        run_python(block, names)


@pytest.mark.real_data
@pytest.mark.parametrize("page", TUTORIALS)
def test_a_tutorial_can_be_followed(page, run, tmp_path, monkeypatch):
    """Its blocks run in order, but for commands on files that only the reader would have."""
    monkeypatch.chdir(tmp_path)
    names, text = {}, TUTORIALS[page].read_text(encoding="utf-8")
    for language, block in re.findall(r"(?ms)^```(python|sh|console)\n(.*?)^```", text):
        if language == "python":
            run_python(block, names)
            continue
        for name, *arguments in commands([block]):
            if arguments[:2] == ["data", "fetch"]:
                for each in arguments[2:]:
                    shutil.copy(lithoml.fetch_dataset(each), tmp_path)
            elif not needs_a_readers_file(arguments):
                done = run(*arguments)
                assert (name, done.status) == ("lithoml", 0), done.err
    assert list(tmp_path.glob("*.html")), "a tutorial ends with a report"


def needs_a_readers_file(arguments):
    inputs = [Path(x) for x in takewhile(lambda x: not x.startswith("-"), arguments)]
    tables = [path for path in inputs if path.suffix in (".csv", ".xlsx")]
    return any(not path.exists() and path.stem not in registry() for path in tables)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere(page):
    text = PAGES[page].read_text(encoding="utf-8")
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = PAGES[page].parent / file if file else PAGES[page]
        assert target.is_file(), file
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text(encoding="utf-8").lower())
            assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_the_api_reference_lists_the_top_level_names():
    listed = re.findall(r"(?m)^::: lithoml\.(.*)", PAGES["api.md"].read_text(encoding="utf-8"))
    assert sorted(listed) == sorted(lithoml.__all__)


def as_built(page):
    """A page with the tables that the site makes from the declarations."""
    pytest.importorskip("griffe")
    hooks = runpy.run_path(str(ROOT / "scripts/manual_site.py"))
    return hooks["on_page_markdown"](PAGES[page].read_text(encoding="utf-8"))


def test_every_data_set_is_credited():
    rows = as_built("data.md").splitlines()
    for name, entry in registry().items():
        [row] = [row for row in rows if row.startswith(f"| `{name}` |")]
        assert row.endswith(f"| {entry.citation} | {entry.licence} |")


def test_every_flag_of_reading_and_of_screening_is_in_the_manual():
    text = "".join(map(as_built, ["formulas.md", "screening.md", "superconductors.md"]))
    assert [code for code in {*materials.FLAGS, *screening.FLAGS} if f"`{code}`" not in text] == []


def test_a_page_lists_its_own_options_and_the_readers_page_the_shared_ones():
    own, shared = as_built("automl.md"), as_built("tables.md")
    assert "| `--group COLUMN` |" in own
    assert "| `--sheet NAME` |" in shared
    assert "| `--sheet NAME` |" not in own
