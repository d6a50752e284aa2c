"""Write the table of Wyckoff positions. Run it where pyxtal is installed.

The settings are the standard ones: unique axis b, hexagonal axes, and origin choice 2.
"""

import csv
from pathlib import Path

from pyxtal.symmetry import Group

TABLE = Path(__file__).parents[1] / "src" / "lithoml" / "chemistry" / "data" / "wyckoff.csv"


def main() -> None:
    with TABLE.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["space_group", "letter", "multiplicity", "position"])
        for number in range(1, 231):
            for site in reversed(Group(number).Wyckoff_positions):
                position = site.ops[0].as_xyz_str().replace(" ", "")
                writer.writerow([number, site.letter, site.multiplicity, position])


if __name__ == "__main__":
    main()
