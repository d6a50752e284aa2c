"""Write the element table and the Shannon radii from mendeleev's database.

    pip install mendeleev
    python scripts/make_element_table.py

Shipped models were trained on these values: retrain them when a value changes.
"""

import csv
from pathlib import Path

import mendeleev
from mendeleev.models import Element

FOLDER = Path(__file__).parents[1] / "src" / "lithoml" / "chemistry" / "data"
COPIED = {
    "atomic_weight": "atomic_weight",
    "period": "period",
    "atomic_volume": "atomic_volume",
    "density": "density",
    "polarizability": "dipole_polarizability",
    "electron_affinity": "electron_affinity",
    "evaporation_heat": "evaporation_heat",
    "fusion_heat": "fusion_heat",
    "lattice_constant": "lattice_constant",
    "specific_heat": "specific_heat_capacity",
    "thermal_conductivity": "thermal_conductivity",
    "electronegativity": "en_pauling",
    "pettifor_number": "pettifor_number",
}
RADII_PM = {
    "vdw_radius": "vdw_radius",
    "covalent_radius": "covalent_radius_pyykko",
    "atomic_radius": "atomic_radius",
    "rahm_radius": "atomic_radius_rahm",
}
CAPACITY = {"s": 2, "p": 6, "d": 10, "f": 14}
ROMAN = ["I", "II", "III", "IV", "V", "VI", "VII", "VIII", "IX", "X", "XI", "XII", "XIII", "XIV"]


def melting_point(element: Element) -> float | None:
    """The highest over the allotropes, which skips solid-solid transitions."""
    points = [phase.melting_point for phase in element.phase_transitions]
    return max(filter(None, points), default=None)


def outer_electrons(element: Element) -> dict[str, int]:
    """Electrons beyond the noble-gas core, by subshell, and the places left in those subshells."""
    core = element.ec.get_largest_core() if element.period > 1 else None
    outer = dict.fromkeys(CAPACITY, 0)
    for shell, count in element.ec.conf.items():
        if core is None or shell not in core[1].conf:
            outer[shell[1]] += count
    unfilled = sum(CAPACITY[shell] - count for shell, count in outer.items() if count)
    return {f"{shell}_electrons": count for shell, count in outer.items()} | {"unfilled": unfilled}


def oxidation_states(element: Element, category: str) -> str:
    states = sorted(set(element.oxidation_states(category)) - {0})
    return " ".join(map(str, states))


def element_row(element: Element) -> dict[str, object]:
    radii = {name: getattr(element, source) for name, source in RADII_PM.items()}
    return {
        "symbol": element.symbol,
        "name": element.name,
        "atomic_number": element.atomic_number,
        "group": element.group_id or 3,  # mendeleev gives the f block no group
        "block": "spdf".index(element.block),
        **{name: getattr(element, source) for name, source in COPIED.items()},
        **{name: radius and radius / 100 for name, radius in radii.items()},
        "melting_point": melting_point(element),
        "ionization_energy": element.ionenergies.get(1),
        "valence": element.nvalence(),
        **outer_electrons(element),
        "lattice_structure": element.lattice_structure,
        "common_oxidation_states": oxidation_states(element, "main"),
        "oxidation_states": oxidation_states(element, "all"),
    }


def radius_rows(element: Element) -> list[dict[str, object]]:
    rows = []
    for ion in element.ionic_radii:
        numeral = ion.coordination.removesuffix("SQ").removesuffix("PY")
        rows.append(
            {
                "symbol": element.symbol,
                "charge": ion.charge,
                "coordination": ROMAN.index(numeral) + 1,
                "geometry": ion.coordination.removeprefix(numeral),
                "spin": ion.spin,
                "radius": ion.ionic_radius / 100,
            }
        )
    return sorted(rows, key=lambda row: (row["charge"], row["coordination"]))


def write(name: str, rows: list[dict[str, object]]) -> None:
    with (FOLDER / name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(rows[0])
        for row in rows:
            writer.writerow(f"{v:.9g}" if isinstance(v, float) else v for v in row.values())
    print(f"{name}: {len(rows)} rows from mendeleev {mendeleev.__version__}")


if __name__ == "__main__":
    elements = mendeleev.element(list(range(1, 119)))
    write("elements.csv", [element_row(element) for element in elements])
    write("shannon_radii.csv", [row for element in elements for row in radius_rows(element)])
