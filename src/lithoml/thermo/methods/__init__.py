"""The methods: learned ones and published equations, behind one interface."""

from lithoml.thermo.methods.amphibole import MUTCH, RIDOLFI
from lithoml.thermo.methods.base import Method
from lithoml.thermo.methods.ensemble import ENSEMBLE
from lithoml.thermo.methods.forest import FOREST
from lithoml.thermo.methods.gaia import GAIA
from lithoml.thermo.methods.mantle import BREY_KOHLER, NIMIS_TAYLOR
from lithoml.thermo.methods.putirka import NEAVE_PUTIRKA, PUTIRKA

METHODS: dict[str, Method] = {
    method.name: method
    for method in (
        *(ENSEMBLE, FOREST, GAIA, PUTIRKA, NEAVE_PUTIRKA),
        *(RIDOLFI, MUTCH, NIMIS_TAYLOR, BREY_KOHLER),
    )
}
