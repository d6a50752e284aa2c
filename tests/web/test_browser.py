"""Each tool from upload to download, in a real browser."""

import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

from lithoml.automl.examples import COMPOUNDS, ROCKS
from lithoml.perovskite.predict import EXAMPLE as PEROVSKITES
from lithoml.thermo.predict import EXAMPLE as CRYSTALS
from lithoml.web.plots import plot_of, stored_points
from lithoml.web.rows import View
from lithoml.web.tools import TOOLS

CHROMIUM = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium or Chrome on PATH")


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, app):
    with browser.new_context(base_url=app.url, viewport={"width": 1280, "height": 800}) as context:
        page, troubles = context.new_page(), []
        page.set_default_timeout(1000 * app.patience)
        expect.set_options(timeout=1000 * app.patience)
        page.on("pageerror", troubles.append)
        page.on("request", lambda r: r.url.startswith(app.url) or troubles.append(r.url))
        yield page
        assert troubles == []
    app.wait_for_all()  # Runs that are still drawing would count against the limit on jobs.


def settled(page):
    page.locator("form[aria-busy]").wait_for(state="detached")


def follow(control):
    """Click, and wait for the next page with its scripts: until then its buttons do nothing."""
    with control.page.expect_event("load"):
        control.click()


def start(page, link, file):
    page.goto("/")
    follow(page.get_by_role("link", name=link))
    page.set_input_files("#file", file)
    page.get_by_text("The first samples").wait_for()
    settled(page)


def step(page, title):
    settled(page)
    page.locator(".steps").get_by_role("button", name=title).click()


def run(page):
    settled(page)
    page.get_by_role("button", name="Run", exact=True).click()
    page.locator("#rows table").wait_for()
    page.wait_for_load_state()


def download(page, label):
    with page.expect_download() as waiting:
        page.get_by_role("link", name=label, exact=True).first.click()
    return waiting.value.path()


def only_one_model(page):
    step(page, "Models")
    for box in page.locator(".checklist [type=checkbox]").all():
        box.set_checked(box.get_attribute("value") == "linear")


def test_thermo_from_a_mistyped_file_to_every_download(page, app, tmp_path):
    table = pd.read_csv(CRYSTALS).rename(columns={"Na2O": "Na20"})
    table.loc[:1, "Sample"] = ["<script>alert(1)</script>", "=1+1"]
    table.to_csv(tmp_path / "mine.csv", index=False)
    start(page, "Magma pressure", tmp_path / "mine.csv")
    expect(page.locator("form .error")).to_contain_text("looks like a slip for Na2O")
    page.get_by_role("button", name="Read as Na2O").click()
    expect(page.get_by_label("What Na20 holds")).to_have_value("Na2O")
    expect(page.locator("form .error")).to_have_count(0)
    step(page, "Settings")
    page.get_by_label("Water in the melt").fill("3 wt%")
    page.get_by_role("button", name="Back").click()
    page.reload()
    step(page, "Settings")
    expect(page.get_by_label("Water in the melt")).to_have_value("3 wt%")
    run(page)

    expect(page.locator("#rows td").first).to_have_text("<script>alert(1)</script>")
    page.locator("#rows").get_by_role("button", name="Pressure (kbar)").click()
    page.get_by_label("Search").fill("P_kbr > .8")
    expect(page.locator("#rows .error")).to_contain_text("Did you mean 'P_kbar'")
    page.get_by_label("Search").fill("")
    page.get_by_label("Filter by").select_option("phase")
    page.get_by_label("Value", exact=True).fill("Amphibole")
    page.keyboard.press("Enter")
    page.get_by_label("Across", exact=True).select_option("MgO")
    page.get_by_label("Up", exact=True).select_option("P_kbar")
    page.wait_for_url(lambda url: "search" not in url)
    page.reload()
    chosen = pd.read_csv(download(page, "These rows: CSV"))
    assert set(chosen["phase"]) == {"amphibole"} and chosen["P_kbar"].is_monotonic_increasing
    expect(page.locator("#plot figcaption")).to_contain_text(f"n = {len(chosen)}.")
    image = page.locator("#plot img")
    image.evaluate("image => image.decode()")
    folder = app.home / "v1" / "runs" / page.url.split("/")[-1][:16] / "0"
    _, points = plot_of(folder, View(filter=["phase = amphibole"], x="MgO", y="P_kbar"))
    box, (across, down), row = image.bounding_box(), points.places[0], points.points[0][3]
    place = {"x": across * box["width"], "y": down * box["height"]}
    image.hover(position=place)
    expect(page.locator("#plot .tip")).to_contain_text(f"{table['Sample'][row]} (row {row + 2})")
    image.click(position=place)
    expect(page.locator("#chosen")).to_contain_text(table["Sample"][row])

    assert pd.read_csv(download(page, "CSV"))["Sample"][1] == "'=1+1"
    assert (
        pd.read_excel(download(page, "Excel"), engine="openpyxl")["H2O_used"].dropna().eq(3).all()
    )
    assert b"<svg" in download(page, "SVG").read_bytes()
    assert download(page, "PNG").read_bytes().startswith(b"\x89PNG")
    assert "mine.csv" in download(page, "Report").read_text(encoding="utf-8")


def test_classify_then_apply_the_model_to_a_second_file_then_delete_it(page):
    start(page, "Classify samples", ROCKS)
    step(page, "Target and classes")
    page.get_by_label("What to learn").select_option("Setting")
    step(page, "Features")
    page.get_by_label("SiO2", exact=True).uncheck()
    step(page, "Validation")
    page.get_by_label("Keep together").select_option("Site")
    only_one_model(page)
    run(page)
    expect(page.locator("pre")).to_contain_text("--exclude SiO2 --group Site --models linear")
    assert download(page, "Model").read_bytes().startswith(b"PK")

    follow(page.get_by_role("button", name="Apply to another file"))
    page.set_input_files("#file", ROCKS)
    page.get_by_text("The first samples").wait_for()
    run(page)
    predicted = pd.read_csv(download(page, "CSV"))
    assert predicted["prediction"].eq(predicted["Setting"]).mean() > 0.7

    follow(page.get_by_role("link", name="Runs and models"))
    models = page.locator("#models li").count()
    page.on("dialog", lambda dialog: dialog.accept())
    follow(page.locator("[data-post$=delete-model]").first)
    assert page.locator("#models li").count() == models - 1


def test_regress(page):
    start(page, "Predict a number", ROCKS)
    step(page, "Target")
    page.get_by_label("What to learn").select_option("Depth_km")
    only_one_model(page)
    run(page)
    assert pd.read_csv(download(page, "CSV")).eval("prediction_low < prediction_high").all()


def test_cluster_from_pasted_cells(page):
    page.goto("/tools/cluster")
    page.get_by_label("Paste cells").fill(pd.read_csv(ROCKS).to_csv(sep="\t", index=False))
    step(page, "Clusters")
    page.get_by_label("Clusters", exact=True).and_(page.locator("input")).fill("3")
    run(page)
    assert pd.read_csv(download(page, "CSV"))["cluster"].nunique() == 3


def test_pu(page):
    start(page, "Rank candidates", COMPOUNDS)
    step(page, "Target")
    page.get_by_label("Known positives").select_option("made")
    step(page, "Validation")
    page.get_by_text("More options").last.click()
    page.get_by_label("Bags").fill("10")
    page.get_by_label("Repeats").fill("1")
    run(page)
    scored = pd.read_csv(download(page, "CSV"))
    assert scored.groupby("made")["score"].mean().is_monotonic_increasing


def test_materials_gives_three_answers_for_formulas_templates_and_cifs(page):
    page.goto("/tools/materials")
    page.get_by_label("Formulas", exact=True).fill("MgB2\nquartz\n{Ca|Sr}TiO3")
    page.set_input_files("#files", PEROVSKITES[-1])
    page.locator(".chip").wait_for()
    run(page)
    table = pd.read_csv(download(page, "CSV"))
    assert table["formula"].tolist() == ["MgB2", "quartz", "CaTiO3", "SrTiO3", "CaTiO3"]
    assert table["p_superconductor"][0] > 0.5 < table["score"][3]
    assert table[["file", "family"]].iloc[4].tolist() == ["synthetic_example.cif", "simple"]
    expect(page.locator(".caveats")).to_contain_text("quartz")


def test_lists_cells_and_decimal_commas_as_people_type_and_paste_them(page):
    page.goto("/tools/materials")
    box = page.get_by_label("Formulas", exact=True)
    box.fill("• MgB2, Nb(3Sn\nLa0,7Sr0,3MnO3\nFe{1-x}S (x = 0-0.1)")
    box.evaluate(
        """(box, cells) => {
          const clipboardData = new DataTransfer();
          clipboardData.setData("text/plain", cells);
          box.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
        }""",
        "Compound\tTc\nNbN\t16\n",
    )
    page.locator(".chip").wait_for()
    page.get_by_label("Can it be made?").uncheck()
    page.get_by_label("Does it superconduct?").uncheck()
    page.get_by_text("More options").first.click()
    page.get_by_label("Step of a template").fill("0,1")
    run(page)
    read = pd.read_csv(download(page, "CSV"))["composition"].fillna("").tolist()
    assert read == ["Mg1 B2", "", "La0.7 Sr0.3 Mn1 O3", "Fe1 S1", "Fe0.9 S1", "Nb1 N1"]


def test_screen(page):
    page.goto("/tools/screen")
    page.get_by_label("Templates").fill("{Ca|Sr|Ba|Pb}{Ti|Zr|Nb}O3")
    expect(page.locator("#size")).to_contain_text("12 formulas")
    page.get_by_role("button", name="122 pnictides").click()
    expect(page.locator("#size")).to_contain_text("447 formulas")
    page.get_by_label("Is it a perovskite?").check()
    page.get_by_label("Leave out").fill("Pb")
    page.get_by_label("Keep the best").fill("5")
    run(page)
    table = pd.read_csv(download(page, "CSV"))
    assert len(table) == 5
    assert {"score", "p_superconductor", "p_perovskite"} <= set(table)
    assert not table["formula"].str.contains("Pb").any()


def test_a_starting_template_ticks_the_questions_that_suit_it(page):
    page.goto("/tools/screen")
    page.get_by_role("button", name="Oxide perovskites").click()
    ticked = page.locator("[name=with]:checked").evaluate_all("all => all.map(box => box.value)")
    assert sorted(ticked) == ["perovskite", "synth"]


def test_a_proposed_crystal_by_keyboard_alone(page):
    page.goto("/tools/proposal")
    page.get_by_label("Space group").focus()
    page.keyboard.type("Pm-3m")
    for text in ("3.9 4.5", "Sr 1a\nTi 1b\nO 3c"):
        page.keyboard.press("Tab")
        page.keyboard.type(text)
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("Enter")
    page.locator(".field:has(#cell) .error").wait_for()
    expect(page.get_by_label("Cell")).to_be_focused()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.type("3.9\n")
    page.locator("#rows table").wait_for()
    assert pd.read_csv(download(page, "CSV"))["is_perovskite"].all()


def test_an_example_is_one_click_and_a_job_can_be_cancelled(page):
    page.goto("/")
    page.get_by_label("Example: Clean a table").click()
    page.locator("#rows table").wait_for()
    assert "sample" in pd.read_csv(download(page, "CSV"))
    page.goto("/")
    follow(page.get_by_role("link", name="Screen a space"))
    page.get_by_label("Templates").fill("{metals}{metals}{metals}{nonmetals}3")
    follow(page.get_by_role("button", name="Run", exact=True))
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("This run was cancelled")).to_be_visible()
    page.get_by_role("link", name="Back to its settings").click()
    expect(page.locator("#size")).to_contain_text("formulas")
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("/", "/runs", "/data", "/tools/screen"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360


def drop(page, target, name, content):
    page.locator(target).evaluate(
        """(target, [name, content]) => {
          const dataTransfer = new DataTransfer();
          dataTransfer.items.add(new File([content], name));
          target.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
        }""",
        [name, content],
    )


def test_no_choice_is_lost_and_none_is_made_unseen(page):
    page.goto("/")
    drop(page, "h1", "rocks.csv", ROCKS.read_text(encoding="utf-8"))
    follow(page.locator("#offer").get_by_role("link", name="Find groups"))
    page.go_back()
    follow(page.locator("#offer").get_by_role("link", name="Predict a number"))
    step(page, "Target")
    for target in ("MgO", "SiO2"):
        page.get_by_label("What to learn").select_option(target)
        settled(page)
    step(page, "Validation")
    page.get_by_label("Keep together").select_option("Site")
    step(page, "Check the reading")
    page.get_by_label("What CaO holds").fill("chalky")
    page.keyboard.press("Enter")
    expect(page.locator("form .error")).to_be_in_viewport()
    settled(page)
    page.get_by_label("What CaO holds").fill("")
    page.keyboard.press("Enter")
    expect(page.locator("form .error")).to_have_count(0)
    step(page, "Data")
    drop(page, "h1", "other.csv", "a,b\n1,2\n")
    expect(page.locator("#alert")).to_contain_text("drop it on that file's own box")
    expect(page.locator(".chip")).to_contain_text("rocks.csv")
    expect(page.get_by_label("Keep together")).to_have_value("Site")
    expect(page.locator("[name=features][value=MgO]")).to_be_checked()
    expect(page.locator("[name=features][value=CaO]")).to_be_checked()


def assert_read_at_a_glance(page):
    """The answer, its figure and its caveats are on the first screen, with no sideways scroll."""
    page.locator(".answer").wait_for()
    for image in page.locator(".glance img").all():
        image.evaluate("image => image.decode()")
    for part in page.locator(".answer, .key, .glance img").all():
        box = part.bounding_box()
        assert box["y"] + box["height"] <= 800
    for part in page.locator("html, .key .scroll").all():
        assert part.evaluate("part => part.scrollWidth <= part.clientWidth")
    assert page.locator(".caveats li").count() <= 3


@pytest.mark.parametrize("name", [n for n, x in TOOLS.items() if x.example or x.example_file])
def test_each_example_is_read_on_the_first_screen_of_the_app_and_the_report(page, app, name):
    job = app.http.post(f"/tools/{name}/example").json()["location"]
    assert app.wait(job)["state"] == "done"
    page.goto(job)
    assert_read_at_a_glance(page)
    answer = page.locator(".answer").inner_text()
    page.goto("about:blank")
    page.set_content(app.http.get(f"{job}/0/report.html").text)
    assert_read_at_a_glance(page)
    assert page.locator(".answer").inner_text() == answer


def test_a_point_outside_the_filter_clears_it_so_that_table_and_download_agree(page, app):
    job = app.finish("cluster", example="1", k="3", jobs="1")
    page.goto(f"{job}?filter=cluster+%3E+3")
    expect(page.locator("#rows")).to_contain_text("No row matches")
    across, down = stored_points(app.home / "v1" / job[1:] / "0", 0).places[0]
    image = page.locator(".glance img")
    image.evaluate("image => image.decode()")
    box = image.bounding_box()
    image.click(position={"x": across * box["width"], "y": down * box["height"]})
    expect(page.locator("#chosen")).to_be_visible()
    expect(page.locator("#filters .chip")).to_have_count(0)


def test_a_new_file_does_not_keep_the_old_ones_melts(page, tmp_path):
    with pd.ExcelWriter(tmp_path / "book.xlsx") as book:
        pd.read_csv(CRYSTALS).to_excel(book, sheet_name="Probe", index=False)
        pd.DataFrame({"Note": ["none"]}).to_excel(book, sheet_name="Melts", index=False)
    start(page, "Magma pressure", tmp_path / "book.xlsx")
    step(page, "Settings")
    page.locator("#melts_sheet").select_option("Melts")
    step(page, "Data")
    page.set_input_files("#file", CRYSTALS)
    expect(page.locator(".chip").first).to_contain_text(CRYSTALS.name)
    expect(page.locator("#melts_sheet")).to_have_count(0)
