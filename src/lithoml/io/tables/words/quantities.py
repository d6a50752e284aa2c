"""Which quantity a heading says that its columns or rows hold."""

import re

from lithoml.io.tables.words.meanings import Role
from lithoml.io.tables.words.vocabulary import fold, says_oxide, split_unit, split_words

UNCERTAINTY = re.compile(
    r"[123]?(?:sd|se|sem|sig|sigma|σ|rsd|esd|std|stdev|stddev|stderr)|[123]s|int2se|prop2se|dev"
    r"|err|errors?|unc|uncert|uncertaint(?:y|ies)|deviations?|precision|ci|plusminus"
)
LIMIT = re.compile(r"(?:dl|lod|loq|lld|mdl)s?|ldl|cdl\d*|detection|limits?|det")
NOT_BY_WEIGHT = re.compile(
    r"\bcations?\b|a?\.?p\.?f\.?u\b|formula unit|structural formula|\b\d+ oxygens?|\bmol(?:e|ar|\b)"
    r"|\bat(?:om|omic|\.)? ?[\[(]?(?:%|percent)|^atomic\b|\bcps\b"
    r"|(?:chondrite|mantle|morb).normali|normali[sz]ed to (?:chon|prim|n?.?morb)",
    re.IGNORECASE,
)
_INSTRUMENT = re.compile(
    r"beam|curr(?:ent)?|times?|dwell|counts?|cts|intensit(?:y|ies)|int|signals?|net|netto|pk|peak"
    r"|bg|bkg|backgrounds?|positions?|kv|kev|k?ratios?|k?raw|zaf|[zaf]cor|istd|factors?|corrn|formula"
    r"|recover(?:y|ies)|yields?|sensitivity|fractionation"
)
_CONCENTRATION = re.compile(r"conc|concentrations?|compositions?|contents?|abundances?|analyses")
_BESIDES = re.compile(r"\b(?:and|with|below|except|filtered|corrected|in parenthes\w+)\b|[&;]")


def quantity_named(heading: str) -> Role | None:
    """Return ANALYTE for concentrations, the role of any other quantity, or None if none is named.

    >>> [str(quantity_named(text)) for text in ("Weight%", "Wt% Sigma", "Beam curr (nA)", "Etna")]
    ['analyte', 'uncertainty', 'number', 'None']
    """
    text = fold(heading).casefold().replace("s.d", "sd").replace("d.l", "dl").replace("±", " sd ")
    # What follows "and" or "with" is a remark: "Analyses (wt%) and their errors".
    subject = _BESIDES.split(re.sub(r"\b[ml]?[dl]o?[dl].filtered", "", text))[0]
    unit, rest = split_unit(subject)
    keys = split_words(rest)
    if any(map(LIMIT.fullmatch, keys)):
        return Role.DETECTION_LIMIT
    if any(map(UNCERTAINTY.fullmatch, keys)):
        return Role.UNCERTAINTY
    is_weighed = unit and (unit != "wt%" or re.search("w(?:eigh)?t|mass", subject))
    if NOT_BY_WEIGHT.search(subject) or (not is_weighed and any(map(_INSTRUMENT.fullmatch, keys))):
        return Role.NUMBER
    is_amount = unit or says_oxide(subject) or any(map(_CONCENTRATION.fullmatch, keys))
    return Role.ANALYTE if is_amount else None


def names_other_quantity(heading: str) -> bool:
    """Whether a heading stands over something else than concentrations."""
    return quantity_named(heading) not in (None, Role.ANALYTE)
