"""The words that tables use for units, phases and formulas."""

import re
import unicodedata

from lithoml.chemistry.elements import SYMBOLS

_UNIT_SPELLINGS = {
    "ppm": r"ppmw?|(?:[μu]g|mcg) ?(?:/ ?g|[ ._]g(?:-1)?)|mg ?(?:/ ?kg|[ ._]?kg(?:-1)?)|g ?/ ?t"
    r"|gpt|parts per million|(?<![\d.])[x×]?10-6",
    "ppb": r"ppbw?|ng ?(?:/ ?g|[ ._]g(?:-1)?)|[μu]g ?(?:/ ?kg|[ ._]kg(?:-1)?)|mg ?/ ?t"
    r"|(?<![\d.])[x×]?10-9",
    "ppt": r"ppt|pg ?/ ?g|ng ?/ ?kg",
    "g/kg": r"g ?/ ?kg|mg ?/ ?g",
    "wt%": r"(?:wt|weight|mass|gew|(?<=.)w|ox)[ ._-]*(?:%|pct|per ?cent|perc)|wt|pct|per ?cents?",
}
_PERCENT_SIGN = re.compile(r"%(?: ?\(?(?:m/m|w/w|wt|peso|poids)\)?)?", re.IGNORECASE)
_UNITS = {
    unit: re.compile(rf"(?<![^\W\d_])(?:{spellings})(?![^\W\d_])", re.IGNORECASE)
    for unit, spellings in _UNIT_SPELLINGS.items()
}
_OTHER_UNIT = re.compile(
    r"[\[(].{1,12}[\])]|°.{0,2}|deg\w*|[kcmμun]?[mgs]|k|c|[kmg]?pa|k?bars?|[kmg]a|m?ev|å|‰|cps"
    r"|[a-zμ]{1,4}/[a-z]{1,4}\d?|(?:mol|at|vol)\.? ?%|apfu|units?|-+",
    re.IGNORECASE,
)

_PHASE_NAMES = {
    "cpx": "cpx clinopyroxene augite diopside",
    "liq": "liq liquid melt glass gl mi",
    "opx": "opx orthopyroxene",
    "ol": "ol oliv olivine",
    "plag": "plag plg pl plagioclase",
    "kspar": "kspar kfs sanidine",
    "amp": "amp amph amphibole hbl hornblende",
    "sp": "sp spl spinel",
    "gt": "gt grt garnet",
    "bt": "bt biotite",
    "ilm": "ilm ilmenite",
    "mag": "mag magnetite",
    "ap": "ap apatite",
}
PHASES = {
    spelling: phase
    for phase, names in _PHASE_NAMES.items()
    for name in names.split()
    for spelling in (name, name + ("es" if name.endswith("s") else "s"))
}
_HEADING_FILLER = re.compile(
    r"compositions?|analys[ie]s|data|oxides?|majors?|trace|elements?|phase|host|matrix|in|of|"
    r"inclusions?|phenocrysts?|crystals?|cores?|rims?|coexisting|equilibrium|measured|epma|\d+"
)

_AS_OXIDE = re.compile(
    r"\b(?:ox|oxides?|compound)[ .(]*(?:wt\.? ?)?(?:%|percent)|^oxides?$", re.IGNORECASE
)

_FORMULA = re.compile(
    rf"(?:{'|'.join(sorted(SYMBOLS, key=len, reverse=True))}|[\dxyzδ]|[^\w:=]|_)++"
)


def fold(text: str) -> str:
    """Return text with subscripts, full-width letters, dashes and white space made plain."""
    return " ".join(unicodedata.normalize("NFKC", text).replace("−", "-").split())


def split_words(text: str) -> list[str]:
    """Split on everything but letters and digits."""
    return re.findall(r"[^\W_]+", text)


def split_unit(text: str) -> tuple[str | None, str]:
    """Return the concentration unit that folded `text` names, and the text without it."""
    for unit, pattern in (*_UNITS.items(), ("wt%", _PERCENT_SIGN)):
        rest, found = pattern.subn(" ", text)
        if found:
            return unit, rest
    return None, text


def unit_named(text: str) -> str | None:
    """Return the concentration unit that a cell holds, if it holds nothing else."""
    unit, rest = split_unit(fold(text))
    return None if split_words(rest) else unit


def is_unit(text: str) -> bool:
    """Whether a cell holds a unit of any quantity."""
    return bool(unit_named(text) or _OTHER_UNIT.fullmatch(fold(text)))


def phase_named(heading: str) -> str | None:
    """Return the phase of a heading such as "Glass (wt%)", but not of "Olivine basalts"."""
    _, rest = split_unit(fold(heading).casefold())
    found = {PHASES.get(word) for word in split_words(rest) if not _HEADING_FILLER.fullmatch(word)}
    return found.pop() if len(found) == 1 else None


def says_oxide(text: str) -> bool:
    """Whether text says that numbers are by weight of oxide, as "Ox%(Si)" and "Oxide" do."""
    return bool(_AS_OXIDE.search(text))


def looks_like_formula(text: str) -> bool:
    """Whether text is made of element symbols, amounts and brackets alone."""
    text = fold(text)
    return bool(_FORMULA.fullmatch(text)) and any(map(str.isupper, text))
