import pytest
from hypothesis import given
from hypothesis import strategies as st

from lithoml.chemistry.element_sets import SETS
from lithoml.chemistry.elements import SYMBOLS
from lithoml.chemistry.templates import Template
from lithoml.errors import InputError
from lithoml.screening.figures import cell_of


@pytest.mark.parametrize(
    ("slot", "options"),
    [
        ("halogens", "F Cl Br I"),
        ("Halogen", "F Cl Br I"),
        (" alkali metals ", "Li Na K Rb Cs"),
        ("alkaline-earths|Pb", "Be Mg Ca Sr Ba Pb"),
        ("Fe-Ni|Co", "Fe Co Ni"),
        ("3d_metals except Ti-Ni, Zn", "Sc Cu"),
        ("nonmetals except halogens and chalcogens", "H C N P"),
    ],
)
def test_sets_ranges_and_exclusions(slot, options):
    assert Template(f"{{{slot}}}2Te").points().formulas == [f"{e}2Te" for e in options.split()]


@given(st.sampled_from(sorted(SETS)), st.lists(st.sampled_from(SYMBOLS), min_size=1, max_size=3))
def test_an_exclusion_removes_just_its_elements(name, excluded):
    template = Template(f"{{{name} except {' '.join(excluded)}}}2Te{{x}} (x = 1)")
    assert template.points().formulas == [f"{e}2Te1" for e in SETS[name] if e not in excluded]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Na{halogenes}", "Did you mean 'halogens'"),
        ("Na{halogens except Qq}", "'Qq' is not an element"),
        ("Na{F|Cl except halogens}", "Nothing is left"),
    ],
)
def test_a_faulty_set_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        Template(text)


def test_each_element_has_its_own_cell_in_the_periodic_table():
    assert len(set(map(cell_of, SYMBOLS))) == len(SYMBOLS)
