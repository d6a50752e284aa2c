"""The top-level names, as a notebook user meets them."""

import inspect
import subprocess
import sys

import pytest

import lithoml


@pytest.mark.parametrize("name", lithoml.__all__)
def test_a_public_name_documents_its_parameters_and_has_an_example(name):
    public = getattr(lithoml, name)
    text = inspect.getdoc(public)
    assert ">>>" in text
    if not (inspect.isclass(public) and issubclass(public, Exception)):
        assert [x for x in inspect.signature(public).parameters if x not in text] == []


def test_importing_the_package_loads_no_numerical_library():
    code = "import sys, lithoml; print({'numpy', 'pandas'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
