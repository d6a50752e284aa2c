"""What one header says, taken by itself. `look_alikes` weighs it against the other columns."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache

from lithoml.chemistry.oxides import TOTAL_IRON
from lithoml.io.tables.words.meanings import Role
from lithoml.io.tables.words.quantities import LIMIT, UNCERTAINTY
from lithoml.io.tables.words.species import (
    ELEMENTS,
    species_named,
    species_resembled,
    usual_oxide,
    without_footnote,
)
from lithoml.io.tables.words.vocabulary import PHASES, fold, says_oxide, split_unit, split_words


@dataclass(frozen=True)
class Header:
    role: Role | None = None
    """None when only the cells can tell."""
    analyte: str | None = None
    unit: str | None = None
    phase: str | None = None
    spelling: str = ""
    """The analyte as it is written."""
    qualifier: str = ""
    """Any further words, as in "SiO2 normalised": a plain column goes first."""
    is_understood: bool = True
    """Whether every word is. If not, it is an analyte only if the chemistry vouches for it."""
    resembles: str | None = None

    @property
    def is_isotope(self) -> bool:
        return self.analyte in ELEMENTS and any(map(str.isdigit, self.spelling))


_NOT_A_CONCENTRATION = re.compile(
    r"mol\w*|cat|cations?|apfu|pfu|at|atoms?|atomic|vol|ratios?|cps|counts?|net|bg|kraw|k|"
    r"intensity|activity|fugacity|log\w*|ln|d|delta|δ|eps\w*|kd|number|no|num|n|cn|pm|iv|vi|"
    r"method|flag|units?|source|ref|compound|pass|saturation|sat|frac|fraction|equiv|eq|x|f|cf|"
    r"input|recovery|current|time"
)
_NEUTRAL = re.compile(
    r"conc|concentration|content|value|mean|avg|average|in|as|oxide|element|meas|measured|wr|bulk|"
    r"whole|rock|xrf|icp\d*|ms|oes|aes|icpms|icpoes|la|laicpms|inaa|epma|emp|empa|sims|ftir|aas|"
    r"pxrf|naa|tims|eds|wds|me|fa|fus|(?:aa|ms|xrf|m)\d\d+|\d+"
)
_RESTATED = re.compile(r"n|norm\w*|anhyd\w*|dry|(?:re)?calc\w*|corr\w*|raw|cores?|rims?")
_TOTAL_WORDS = frozenset({"t", "tot", "total"})
_TOTAL = re.compile(r"totals?|tot|sum|summe|suma|somme|σ")
_COORDINATE = re.compile(r"lat|latitude?|lon|long|longitude?|easting|northing|utm[enxy]?")
_GLUED_SUFFIX = re.compile(r"(?<=\w)(ppm|ppb|pct|wt|cpx|opx|liq)(?![a-z])", re.IGNORECASE)
# CO² is mistyped carbon dioxide, but Co² is cobalt with a footnote.
_FOOTNOTE_MARK = re.compile(r"(?<!\bCO)(?<=\w)[¹²³⁴-⁹ᵃᵇᶜᵈᵉᶠ]+(?= |$)")
_RESPELLINGS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in [
        (r"^l\.o\.i\.?|^loss on ignition|^loi(?=\d)|^烧失量|^glühverlust|^perte au feu", "LOI "),
        (r"^[wω] ?\((\w+)\)$", r"\1"),
        (r"^(\d{1,3}) +([a-z]{1,2})\b(?=.*\bconc| \[)", r"\1\2"),
        (r"[\[(] ?(?:he|h2|no ?gas|ked|[lmh]r) ?[\])]", " "),
        (r"h2o ?\(?\+\)?(?! ?[a-z]+\d)", "H2Op "),
        (r"h2o ?\(?-\)?(?![a-z\d])", "H2Om "),
        (r"(feo|fe2o3) ?\*|\*(feo|fe2o3)", r"\1\2t "),
        (r"^tot(?:al)?/([cs])$", r"\1"),
        (r"^(fe ?(?:tot(?:al)?|t))(?: as fe| ?\()2\+\)?", r"\1"),
        (r"^fe ?\(?([23])\+\)?$", r"Fe ion\1"),
        (r"\bd\.l\.?", " DL "),
        (r"\bs\.d\.?|±|\+/?-", " SD "),
    ]
]
_MARKUP = re.compile(r"</?sub>|\\(?:mathrm|text\w*)|[${}~]")
_SPACED_OXIDE = re.compile(
    r"(?<![^\W_])([a-z]{1,2}[ _]?2?[ _]?o)(?:([ _]?)(\d))?(t?)(?![^\W_]|\.\d)", re.IGNORECASE
)
_X_RAY_LINE = re.compile(
    r"^(?:([A-Z][a-z]?)[ _-]\(?[KLM]|([A-Z][a-z])[KLM]|([COFPSK])K)"
    r"(?: ?[aAbαβ]1?|[ -][Ss]eries)?\)?(?=[ ()\[\]]*$)"
)
_LONGEST_HEADER = 80
_ALSO_QUANTITIES = frozenset("PNHYOCFSKI")
_ALSO_WORDS = ("La", "In", "As", "Be", "He")


@lru_cache(maxsize=1 << 14)
def read_header(text: str) -> Header:
    """Read a header such as "SIO2(WT%)", "cpx_FeO*", "88Sr ppm" or "Mg Error 1s"."""
    if len(text) > _LONGEST_HEADER:
        return Header()
    unmarked = _FOOTNOTE_MARK.sub("", text)
    if unmarked != text and (header := read_header(unmarked)).analyte:
        return header
    unit, rest = split_unit(_GLUED_SUFFIX.sub(r" \1", _MARKUP.sub("", fold(text))))
    rest = _SPACED_OXIDE.sub(_closed_up, _X_RAY_LINE.sub(r"\1\2\3", rest.strip()))
    if unit:
        rest = rest.rstrip("/ ")  # as in "Rb/ppm"
    for pattern, replacement in _RESPELLINGS:
        rest = pattern.sub(replacement, rest.strip())
    parts = split_words(rest)
    phases = {PHASES[part.casefold()] for part in parts if part.casefold() in PHASES}
    parts = [part for part in parts if part.casefold() not in PHASES]
    header = Header(unit=unit, phase=min(phases, default=None))
    if not parts or len(phases) > 1 or re.search(r"[/+#]", rest):
        return replace(header, role=_role_of(parts), unit=None, phase=None)
    header = _read_words(parts, header)
    if header.analyte in ELEMENTS and says_oxide(text):
        return replace(header, analyte=usual_oxide(header.analyte))
    return header


def _closed_up(match: re.Match[str]) -> str:
    """Close up "Al_2O_3" and "Si O2". "MnO_2" is a second MnO, and "Co_2" a second cobalt."""
    stem, gap, digit, total = (
        re.sub("[ _]", "", match[1]),
        *(part or "" for part in match.groups()[1:]),
    )
    if gap and stem != "CO" and species_named(stem):
        return match[0]
    whole = stem + digit + total
    return match[0] if species_named(whole) in (None, *ELEMENTS) else whole


def _read_words(parts: list[str], header: Header) -> Header:
    parts = [piece for part in parts for piece in without_footnote(part)]
    place = _place_of_species(parts)
    if place is None:
        role = _role_of(parts)
        plain = not role and not any(map(_is_other_quantity, parts[1:]))
        return replace(header, role=role, resembles=species_resembled(parts[0]) if plain else None)
    spelling, others = parts[place], parts[:place] + parts[place + 1 :]
    analyte = species_named(spelling)
    if role := _companion_role(others):
        return replace(header, role=role, analyte=analyte)
    keys = {word.casefold() for word in others}
    if keys & {*_TOTAL_WORDS, "fe"} and analyte in ("FeO", "Fe2O3"):
        analyte = f"{analyte}t"
    unknown = [word for word in others if not _is_neutral(word, analyte)]
    # After an element, N means normalised to chondrite; after an oxide, a letter is a footnote.
    if any(_is_other_quantity(w) for w in unknown if analyte in ELEMENTS or len(w) > 1):
        return Header()
    # Many a phrase starts with a word such as "In", or with a letter.
    is_symbol = spelling == analyte and len(spelling) == 2 and spelling not in _ALSO_WORDS
    if unknown and analyte in ELEMENTS and not (header.unit or is_symbol):
        return Header(
            phase=header.phase, resembles=None if analyte in _ALSO_QUANTITIES else analyte
        )
    return replace(
        header,
        role=Role.ANALYTE,
        analyte=analyte,
        spelling=spelling,
        qualifier=" ".join(unknown).casefold(),
        is_understood=all(_RESTATED.fullmatch(word.casefold()) for word in unknown),
    )


def _place_of_species(parts: list[str]) -> int | None:
    """An oxide may stand anywhere; an element only first, or "T (K)" would be potassium."""
    named = [species_named(part) for part in parts]
    for place, species in enumerate(named):
        if species and species not in ELEMENTS:
            return place
    skipped = int(parts[0].casefold() in ("total", "tot") or bool(_companion_role(parts[:1])))
    return next((place for place in range(skipped + 1) if any(named[place : place + 1])), None)


def _is_neutral(word: str, analyte: str | None) -> bool:
    key = word.casefold()
    if key in _TOTAL_WORDS:
        return analyte not in ELEMENTS or analyte in ("Fe", "C", "S")
    if analyte in TOTAL_IRON and key in ("fe", "iron", "all"):
        return True
    return bool(_NEUTRAL.fullmatch(key)) and word not in _ALSO_WORDS


def _is_other_quantity(word: str) -> bool:
    """A second species makes a ratio or a sum, as in "ND143_ND144"."""
    return bool(_NOT_A_CONCENTRATION.fullmatch(word.casefold()) or species_named(word))


def _companion_role(parts: list[str]) -> Role | None:
    keys = [part.casefold() for part in parts if part != "Se"]
    if any(map(LIMIT.fullmatch, keys)):
        return Role.DETECTION_LIMIT
    return Role.UNCERTAINTY if any(map(UNCERTAINTY.fullmatch, keys)) else None


def _role_of(parts: list[str]) -> Role | None:
    keys = [part.casefold() for part in parts]
    if role := _companion_role(parts):
        return role
    if any(map(_COORDINATE.fullmatch, keys)):
        return Role.COORDINATE
    telling = [key for key in keys if not _NEUTRAL.fullmatch(key) and key != "oxides"]
    return Role.TOTAL if len(telling) == 1 and _TOTAL.fullmatch(telling[0]) else None


def without_prefix(text: str, has_unit: bool) -> tuple[str, Header] | None:
    """Split a header such as "XRF_Sr" or "Top5_Al" into its prefix and what the rest says."""
    prefix, _, rest = text.partition("_")
    header, key = read_header(rest), prefix.casefold()
    if read_header(text).role or header.role is not Role.ANALYTE:
        return None
    is_amount = (has_unit or header.unit) and not _NOT_A_CONCENTRATION.fullmatch(key)
    return (prefix, header) if is_amount or _is_neutral(prefix, header.analyte) else None


def names_analyte(text: str) -> bool:
    header = read_header(text)
    is_phrase = header.analyte in ELEMENTS and header.qualifier and not header.unit
    return header.role is Role.ANALYTE and not is_phrase
