import pytest

from lithoml import Proposal

# Synthetic structures: textbook types with round numbers, as space group, cell and sites.
TYPES = {
    "cubic": ("Pm-3m", "3.9", ["Sr a", "Ti b", "O c"]),
    "tilted": (
        "Pnma",
        "5.45 7.65 5.4",
        ["Ca 0.03 0.25 0.99", "Ti b", "O 0.48 0.25 0.07", "O 0.29 0.04 0.71"],
    ),
    "polar": ("P4mm", "3.9 4.15", ["Pb 0 0 0", "Ti .5 .5 .54", "O .5 .5 .11", "O .5 0 .61"]),
    "mixed": ("R-3c", "5.5 13.35", ["La0.7Sr0.3 a", "Mn b", "O0.98 0.46 0 0.25"]),
    "double": ("Fm-3m", "11.25", ["Cs c", "Ag a", "Bi b", "Br 0.25 0 0"]),
    "oxynitride": ("P4/mmm", "4.0 4.05", ["Sr d", "Ta a", "N b", "O f"]),
    "hydride": ("Pm-3m", "4.0", ["K a", "Mg b", "H c"]),
    "anti": ("Pm-3m", "3.8", ["Mg a", "C b", "Ni c"]),
    "salt anti": ("Pm-3m", "3.9", ["Cl a", "O b", "Li c"]),
    "hybrid": (
        "P4mm",
        "6.3 6.35",
        ["Pb 0 0 0", "I .5 0 0", "I 0 0 .5", "C .5 .5 .38", "N .5 .5 .61"],
    ),
    "layered": ("I4/mmm", "3.9 12.6", ["Ti a", "Sr 0 0 0.354", "O c", "O 0 0 0.155"]),
    "hexagonal": ("P63/mmc", "5.63 4.81", ["Ba d", "Ni a", "O 0.146 0.292 0.25"]),
    "niobate": ("R3c", "5.15 13.86", ["Li 0 0 0.28", "Nb 0 0 0", "O 0.048 0.343 0.064"]),
    "empty": ("Pm-3m", "3.75", ["Re b", "O c"]),
    "bronze": ("Pm-3m", "3.8", ["Na0.1 a", "W b", "O c"]),
    "calcite": ("R-3c", "5.0 17.05", ["Ca b", "C a", "O 0.257 0 0.25"]),
    "corundum": ("R-3c", "4.76 13.0", ["Al 0 0 0.352", "O 0.306 0 0.25"]),
    "spinel": ("Fd-3m", "8.08", ["Mg a", "Al d", "O 0.263 0.263 0.263"]),
    "rock salt": ("Fm-3m", "5.64", ["Na a", "Cl b"]),
    "ordered rock salt": ("Fm-3m", "8.4", ["Mn a", "Mg d", "O c", "O 0.23 0 0"]),
    "cyanide": ("Fm-3m", "10.1", ["Fe a", "Ni b", "C 0.19 0 0", "N 0.3 0 0", "K c"]),
    "metal": ("Fm-3m", "3.6", ["Cu a"]),
}


@pytest.fixture
def proposal():
    return lambda name: Proposal(*TYPES[name])
