import pytest
from hypothesis import given
from hypothesis import strategies as st

from lithoml import InputError
from lithoml.cli.options import speller
from lithoml.options import PLOT, Option, count, takes

WATER = Option("h2o", "Water", "Water in the melt.", float, between=(0, 20), unit="wt%")
SHARE = Option("test_size", "Held out", "The share held out.", float, 0.2, unit="share")
TREES = count("trees", "Trees", "How many trees.", 10, 1, 5000)
PHASES = Option("phases", "Phases", "Which.", default=(), choices=("cpx", "amp"), many=True)


@pytest.mark.parametrize(
    ("option", "typed", "value"),
    [
        *((WATER, "3 wt%", 3), (WATER, "3 wt.%", 3), (WATER, "3%", 3), (WATER, "0,8", 0.8)),
        *((SHARE, "20%", 0.2), (SHARE, ".2", 0.2), (TREES, "1,500", 1500), (TREES, 7.0, 7)),
        *((PHASES, "CPX, amp", ("cpx", "amp")), (PHASES, ["cpx"], ("cpx",)), (TREES, None, 10)),
        *((PLOT, ("a", "b"), (("a", "b"),)), (PLOT, ["a,b", "a,c"], ("a,b", "a,c"))),
    ],
)
def test_values_are_read_as_people_type_them(option, typed, value):
    assert option.checked(typed) == value


@pytest.mark.parametrize(
    ("option", "typed", "message"),
    [
        *((WATER, "3 kbar", "from 0 to 20 wt%"), (WATER, 21, "not 21"), (WATER, "nan", "number")),
        *((WATER, "1,500", "thousands"), (WATER, True, "number"), (TREES, 2.5, "whole number")),
        (PHASES, "cpxx", "Did you mean 'cpx'"),
    ],
)
def test_a_fault_names_its_option(option, typed, message):
    with pytest.raises(InputError, match=message) as caught:
        option.checked(typed)
    assert caught.value.option == option.name


@given(
    st.sampled_from([WATER, SHARE, TREES, PHASES]), st.text("0123456789.,-+e% wtcpx", max_size=9)
)
def test_any_text_is_refused_or_gives_a_value_that_checks_again(option, typed):
    try:
        value = option.checked(typed)
    except InputError as error:
        assert error.option == option.name
    else:
        assert option.checked(value) == value


def test_a_function_checks_and_documents_its_options():
    @takes(WATER, TREES)
    def grow(h2o=None, *, trees=10):
        """Grow."""
        return h2o, trees

    assert grow("2,5", trees="3") == (2.5, 3)
    assert "trees : int, default 10\n    How many trees." in grow.__doc__
    with pytest.raises(InputError, match="`trees=` takes"):
        grow(trees=0)


def test_the_command_line_words_options_as_it_takes_them(run):
    spell = speller([SHARE, PHASES.but(flag="--only")])
    assert spell("Give `test_size=0.3` or `phases=`.") == "Give --test-size 0.3 or --only."
    done = run("supercon", "MgB2", "--prior", "7")
    assert (done.status, "--prior takes" in done.err, "prior=" in done.err) == (1, True, False)
