import pytest

from lithoml.chemistry.formula import parse_formula
from lithoml.chemistry.templates import Template, is_template
from lithoml.errors import InputError


def test_a_sweep_includes_both_ends():
    points = Template("La{2-x}Sr{x}CuO4", step=0.4).points()
    assert points.variables["x"].tolist() == [0, 0.4, 0.8, 1]
    assert points.formulas[1] == "La1.6Sr0.4CuO4"


def test_two_variables_make_a_grid_that_chunks_cover():
    template = Template("Zn{x}Cu{1-x}Ti{y}Zr{1-y}O3")
    formulas = template.points().formulas
    assert template.size == len(set(formulas)) == 10_201
    assert template.points(0, 4000).formulas + template.points(4000).formulas == formulas


def test_choices_may_be_groups():
    formulas = Template("{K | NH4|K}2SO4").points().formulas
    assert [str(parse_formula(f)) for f in formulas] == ["K2 S1 O4", "N2 H8 S1 O4"]


def test_a_stated_range_bounds_the_sweep():
    points = Template("Fe{2(1-x)}Co{2x}As2 (0.1 ≤ x ≤ 0.2)", step=0.1).points()
    assert points.formulas == ["Fe1.8Co0.2As2", "Fe1.6Co0.4As2"]


def test_points_with_a_negative_amount_are_left_out():
    assert len(Template("Nb{x}Ti{y}Zr{1-x-y}", step=0.1).points().formulas) == 66


@pytest.mark.parametrize("text", ["Na{Ti2O2}", "La_{2-x}Sr_{x}CuO_4", "Mg{Al1-xFex}", "La{1.8}"])
def test_other_braces_are_not_templates(text):
    assert not is_template(text)


@pytest.mark.parametrize(
    ("text", "step", "message"),
    [
        ("Li{a}Na{b}K{c}Rb{d}", 0.01, "2,000,000"),
        ("Fe{x}", 0, "step"),
        ("Fe{x}", float("nan"), "step"),
        ("Fe{x**2}", 0.1, "not an amount"),
        ("Fe{x.real}", 0.1, "not an amount"),
        ("Qq{x}O", 0.1, "'Qq' is not an element"),
        ("{Ca|Qq}O", 0.1, "'Qq' is not an element"),
        ("CuO2-{x}", 0.1, "whole amount"),
    ],
)
def test_a_faulty_template_is_refused(text, step, message):
    with pytest.raises(InputError, match=message):
        Template(text, step)


def test_end_members_make_a_series():
    formulas = Template("{1-x}BiFeO3-{x}BaTiO3", step=0.5).points().formulas
    readings = [str(parse_formula(text)) for text in formulas]
    assert readings == ["Bi1 Fe1 O3", "Bi0.5 Fe0.5 O3 Ba0.5 Ti0.5", "O3 Ba1 Ti1"]


def test_latex_is_not_a_template():
    assert not is_template(r"Fe\textsubscript{1-x}S")


@pytest.mark.parametrize("text", ["{Ca,Sr}RuO{3,4}", "La{2, 3}Ni2O7"])
def test_a_comma_between_numbers_in_braces_is_ambiguous(text):
    with pytest.raises(InputError, match="a choice or a decimal mark"):
        Template(text)
