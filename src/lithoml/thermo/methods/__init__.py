"""The methods, one object each. `lithoml.thermo.fit` trains them."""

from lithoml.thermo.methods.base import Method
from lithoml.thermo.methods.ensemble import Ensemble
from lithoml.thermo.methods.forest import Forest
from lithoml.thermo.methods.gaia import Gaia
from lithoml.thermo.methods.putirka import Putirka

METHODS: dict[str, Method] = {each.name: each for each in (Ensemble(), Forest(), Gaia(), Putirka())}
