"""Elements, oxides, formulas and crystals: the chemistry that every tool shares."""
