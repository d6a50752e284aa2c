"""What results say about the tool: its flags, its methods and its sources."""

FLAGS = {
    "out_of_domain": "the chemistry is far from the training data, so trust neither answer",
    "tc_extrapolated": "no training superconductor is like it, so Tc is a guess",
    "unsupported_element": "the models know no element beyond curium",
}

_DEEP_SETS = "Deep Sets over 22 properties of each element and its atomic fraction"
_INTERVAL = (
    "Tc is the value given that the compound superconducts, at ambient pressure. Its 90% interval "
    "was calibrated on chemical systems held out of training."
)
METHOD_TEXTS = {
    "ensemble": (
        f"Extremely randomised trees, boosted trees and {_DEEP_SETS} were blended. The "
        f"probability was calibrated by logistic regression on held-out systems. {_INTERVAL}"
    ),
    "deepset": (
        f"Two ensembles of {_DEEP_SETS} were used. One gives the mean and SD of Tc; the other "
        f"votes, and p_superconductor is the share of votes in favour. {_INTERVAL}"
    ),
}

CITATIONS = (
    "Pereti et al. 2023, From individual elements to macroscopic materials (the Deep Set)",
    "Stanev et al. 2018, npj Comput. Mater. 4, 29; NIMS MDR SuperCon Datasheet (measured Tc)",
    "Konno et al. 2021, Phys. Rev. B 103, 014509; Crystallography Open Database (other crystals)",
    "Konno 2020, J. Phys. Soc. Jpn. 89, 124006 (compounds with a band gap)",
    "Hosono et al. 2015, Sci. Technol. Adv. Mater. 16, 033503 (tested candidates)",
)
