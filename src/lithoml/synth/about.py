"""What results say about the tool: its flags, its method and its sources."""

FLAGS = {
    "out_of_domain": "the chemistry is far from the training data, so the score is a guess",
    "charge_unbalanced": "no usual valences, even mixed, make the formula neutral",
    "composition_only": "the composition was scored, not the structure: polymorphs score alike",
    "unsupported_element": "the model knows no element beyond plutonium",
}

METHOD = (
    "The score is a weighted geometric mean of two classifiers of the composition and its "
    "charge balance. One tells made from unlabeled compounds, by positive-unlabeled "
    "bagging of boosted trees and by neural networks. The other tells made compounds from copies "
    "with one element swapped. Doped compositions and complex oxides of kinds that the Materials "
    "Project lacks are scored by the second alone, and a solid solution may inherit the score of "
    "its host oxide. The score ranks candidates, and is not a probability of success."
)

CITATIONS = (
    "Frey et al. 2019, ACS Nano 13, 3031 (positive-unlabeled learning of synthesizability)",
    "Jain et al. 2013, APL Mater. 1, 011002; Jang et al. 2020, JACS 142, 18836 (Materials Project)",
    "Antoniuk et al. 2023, doi:10.1038/s41524-023-01114-4 (hull energies)",
    "Konno et al. 2021, Phys. Rev. B 103, 014509; Crystallography Open Database (made compounds)",
    "Stanev et al. 2018, npj Comput. Mater. 4, 29; Konno 2020, J. Phys. Soc. Jpn. 89, 124006; "
    "Bartel et al. 2019, doi:10.1126/sciadv.aav0693; IMA list, RRUFF (further made compounds)",
)
