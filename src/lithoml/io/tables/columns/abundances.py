"""How much of each element rocks commonly hold, against which a guessed unit is tested."""

import re

from lithoml.chemistry.oxides import PPM_PER_UNIT, element_of

# ppm, to one digit, between basalt and continental crust: only the order of magnitude is used.
_COMMON = """
    H:1000 Li:10 Be:1 B:10 C:1000 N:50 O:500000 F:500 Na:20000 Mg:30000 Al:80000 Si:200000 P:700
    S:500 Cl:300 K:7000 Ca:50000 Sc:20 Ti:5000 V:100 Cr:100 Mn:1000 Fe:60000 Co:30 Ni:70 Cu:50 Zn:80
    Ga:20 Ge:1 As:3 Se:0.2 Br:2 Rb:10 Sr:200 Y:20 Zr:100 Nb:5 Mo:1 Ru:0.0005 Rh:0.0002 Pd:0.001
    Ag:0.05 Cd:0.1 In:0.05 Sn:2 Sb:0.2 Te:0.01 I:0.3 Cs:0.5 Ba:100 La:10 Ce:20 Pr:3 Nd:10 Sm:3 Eu:1
    Gd:4 Tb:0.6 Dy:4 Ho:0.8 Er:2 Tm:0.3 Yb:2 Lu:0.3 Hf:3 Ta:0.4 W:0.5 Re:0.0005 Os:0.0001 Ir:0.0001
    Pt:0.001 Au:0.002 Hg:0.02 Tl:0.2 Pb:5 Bi:0.1 Th:2 U:0.5 LOI:10000
"""
_PPM = {element: float(ppm) for element, ppm in re.findall(r"(\w+):([\d.]+)", _COMMON)}
_SPREAD = 100
"""Units lie a thousand times apart or more, so amounts within this factor leave only one."""


def enrichment(analyte: str, amount: float, unit: str) -> float:
    """Return an amount over that of common rocks; NaN for an element that is not listed."""
    return amount * PPM_PER_UNIT[unit] / _PPM.get(element_of(analyte), float("nan"))


def is_common(analyte: str, amount: float, unit: str) -> bool:
    """Whether rocks hold about this much.

    >>> is_common("Sr", 300, "ppm"), is_common("Pt", 5, "ppm"), is_common("Ni", 0.3, "ppm")
    (True, False, False)
    """
    return 1 / _SPREAD < enrichment(analyte, amount, unit) < _SPREAD
