"""Reduce the many ways of typing a formula to one plain notation.

What comes out has no markup, charges or remarks, and `·` as its only adduct dot. Each character
remembers where it stood in the original, so that a fault can be pointed at.
"""

import re
from collections.abc import Callable

from lithoml.chemistry.charges import is_usual_valence
from lithoml.chemistry.element_sets import SETS
from lithoml.chemistry.elements import INDEX
from lithoml.errors import InputError

VACANCY = "□"


class FormulaError(InputError):
    """Text that is not a formula. `position` counts the characters of that text from 1."""

    def __init__(self, formula: str, position: int, reason: str) -> None:
        super().__init__(reason)
        self.args = formula, position, reason
        self.formula, self.position, self.reason = formula, position, reason

    def __str__(self) -> str:
        shown = self.formula if len(self.formula) <= 80 else self.formula[:77] + "..."
        return f"Cannot read {shown!r} as a formula: {self.reason} (character {self.position})."


class Draft:
    """A formula being rewritten, with the flags of what was assumed on the way."""

    def __init__(self, original: str) -> None:
        self.original = self.text = original
        self.flags: list[str] = []
        self._origins = list(range(len(original)))

    def rewrite(
        self, pattern: str, new: str | Callable[[re.Match[str]], str], flag: str | None = None
    ) -> None:
        """Replace every match of `pattern`, and raise `flag` if there is one."""
        edits = [
            (*match.span(), new if isinstance(new, str) else new(match))
            for match in re.finditer(pattern, self.text)
        ]
        for start, end, text in reversed(edits):
            if text != self.text[start:end]:
                self.text = self.text[:start] + text + self.text[end:]
                self._origins[start:end] = [self._origins[start]] * len(text)
        if edits and flag:
            self.flags.append(flag)

    def fault(self, index: int, reason: str) -> FormulaError:
        """The error for a fault at `index` of the present text."""
        origin = self._origins[index] if index < len(self._origins) else len(self.original)
        return FormulaError(self.original, origin + 1, reason)


_CATIONS = {"MA": "CH3NH3", "FA": "CH(NH2)2"}
# Outside a metal halide, these would more likely be capitals typed for Ba or Ga.
_HALIDE_CATIONS = {
    "DMA": "(CH3)2NH2", "EA": "C2H5NH3", "BA": "C4H9NH3", "PEA": "C6H5C2H4NH3", "GA": "C(NH2)3",
    "GUA": "C(NH2)3",
}  # fmt: skip


def expand_cations(draft: Draft) -> None:
    """Write out the organic cations of hybrid perovskites, as in FA0.9Cs0.1PbI3 and (PEA)2PbI4."""
    is_halide = re.search(r"(?:Pb|Sn|Ge|Bi|Sb|Cu).*(?:I|Br|Cl)", draft.text)
    cations = _CATIONS | _HALIDE_CATIONS if is_halide else _CATIONS
    draft.rewrite(rf"(?:{'|'.join(cations)})(?![a-w])", lambda match: f"({cations[match[0]]})")


def settle_brackets(draft: Draft) -> None:
    """Read (Br/I) as a shared site, drop Strunz's bars in [OH|PO4], and open La(2/3)-x."""
    draft.rewrite(r"\([A-Za-z]+(?:/[A-Z][A-Za-z]*)+\)", lambda match: match[0].replace("/", ","))
    draft.rewrite(r"\|(?=[^\[]*\])", " ")
    draft.rewrite(r"\(\d/\d\)(?=[+-])", lambda match: match[0][1:-1])


_METAL = f"(?:{'|'.join((*SETS['metals'], *SETS['actinides']))})(?![a-z])"


def share_sites(draft: Draft) -> None:
    """Read the brackets of high-entropy materials, such as La(CrMnFeCoNi)O3, as one site each.

    It takes three metals to tell, since Ba(CuSn)2 is how databases write BaCu2Sn2. The count in
    (MgCoNiCuZn)0.2O is each metal's own.
    """

    def shared(match: re.Match[str]) -> str:
        metals = re.findall(_METAL, match["metals"])
        if not match["rest"] and float(match["count"] or 0) * len(metals) == 1:
            return match[0]
        draft.flags.append("equal_shares")
        return f"({''.join(f'{metal}1/{len(metals)}' for metal in metals)}){match['count'] or ''}"

    if re.search(rf"[(\[](?:{_METAL}){{3,}}[)\]]", draft.text):
        site = rf"[(\[](?P<metals>(?:{_METAL}){{2,}})[)\]](?P<count>0\.\d+)?(?=(?P<rest>.*\.)?)"
        draft.rewrite(site, shared)


_END_OF_PART = r"(?=\s*(?:$|[.·)\]]))"
_SOLVENT = rf"(?:[HD]2O2?|NH3|\(H2O\)){_END_OF_PART}"
_OXIDE = rf"(?:SiO2|TiO2|CO2|SO3|Al2O3|Fe2O3|B2O3|P2O5|CaO|MgO|Na2O|K2O){_END_OF_PART}"
_COEFFICIENT = r"(?:\d+(?:[./-]\d+)?|[nx])"


_ANIONS = frozenset(("H", "N", "O", "F", "S", "Cl", "Se", "Br", "Te", "I"))


def settle_decimals(draft: Draft) -> None:
    """Restore decimal points that print or a PDF gives as in La0·7Sr0·3MnO3 and La0:7Sr0:3MnO3."""

    def point(match: re.Match[str]) -> str:
        rest = draft.text[match.end() :]
        # The parts of an adduct end in an anion or a bracket, and a molecule follows the number.
        ends_part = match["host"] in _ANIONS or not match["host"]
        is_adduct = re.match(rf"\d+(?:-[\d.]+)?\s*{_SOLVENT}", rest) or (
            ends_part and not re.match(r"\d+(?:$|[)\]]|[+-][a-zδ]|[A-Z][a-z]?0[·.])", rest)
        )
        return match[0] if is_adduct and match["whole"] != "0" else match[0][:-1] + "."

    draft.rewrite(r"(?P<host>[A-Z][a-z]?)?(?<![\d.])(?P<whole>\d+)·(?=\d+(?![\d.]|·\d))", point)
    if re.search(r"[A-Za-z]0:\d", draft.text):
        draft.rewrite(r"(?<=\d):(?=\d)", ".")


_SHARE = r"(?:\d+(?:\.\d+)?[xyz]?|[xyz]|\([\d.]+(?:\s*-\s*[\d.]*[xyz]?)+\))\s*(?=[A-Z(\[])"
_NEXT_MEMBER = rf"\s*[+-]\s*(?={_SHARE})"


def join_end_members(draft: Draft) -> None:
    """Read the dash of 0.7BiFeO3-0.3BaTiO3 as joining two compounds, and not as a minus."""

    def join(match: re.Match[str]) -> str:
        before, after = draft.text[: match.start()], draft.text[match.end() :]
        is_inside = len(re.findall(r"[(\[{]", before)) > len(re.findall(r"[)\]}]", before))
        is_amount = re.search(r"[A-Za-z]1$|·[\d.\s]+$", before) or re.match(
            r"[\d.]*[xyz][A-Z][a-z]?[\d.]*[xyz]", after
        )
        return match[0] if is_inside or is_amount else "·"

    if re.match(_SHARE, draft.text):
        draft.rewrite(_NEXT_MEMBER, join)
    elif found := re.search(
        rf"(?<=O[2-9]){_NEXT_MEMBER}{_SHARE}[(\[]?(?![HOFN][^a-z])[A-Z][^·]*O\d*$", draft.text
    ):
        reason = "give every end member its share, as in 0.7BiFeO3-0.3BaTiO3"
        raise draft.fault(found.start(), reason)


def settle_dots(draft: Draft) -> None:
    """Tell a full stop that joins two parts, as in CaSO4.2H2O, from a decimal point."""

    def join(match: re.Match[str]) -> str:
        count, molecule = match["count"], match["molecule"]
        starts_part = re.search(r"(?:^|[·(\[])[\d.\s-]*$", draft.text[: match.start()])
        if count == "0" or starts_part:
            return match[0]
        draft.flags.append("dot_assumed")
        return f"{count}·{molecule}"

    draft.rewrite(rf"(?:\s+x\s+|x(?=\d))(?={_COEFFICIENT}\s*{_SOLVENT})", "·")
    draft.rewrite(r"\s\.\s*|\.\s*(?=[A-Z(\[])", "·")
    water = r"(?P<molecule>[1-9]\d?(?:\.\d+)?\s*H2O$)"
    draft.rewrite(r"(?<=[\d)\]])-(?=[nx]\s*H2O$)", "·")
    draft.rewrite(rf"(?<=[A-Za-z)\]])(?P<count>\d*)\s*[-+,]\s*{water}", join)
    draft.rewrite(rf"(?<=[A-Za-z]O)(?P<count>[34]){water}", join)  # A PDF lost the dot.
    draft.rewrite(rf"(?<=O)(?P<count>\d*)\.(?P<molecule>\d+{_OXIDE})", join)
    draft.rewrite(rf"(?P<count>\d*)(?:\.\s*|\s+)(?P<molecule>{_COEFFICIENT}\s*{_SOLVENT})", join)


def settle_unknowns(draft: Draft) -> None:
    """Lower the capital that SuperCon writes for an unknown oxygen amount: O7-Z, O4+D, OY."""
    draft.rewrite(r"(?<=\d[+-])[XYZD]\s*$|(?<=O)[XZ]\s*$", lambda match: match[0].lower())
    # FOY is yttrium oxyfluoride, but no one lists yttrium last after a run of counted elements.
    if re.search(r"\d.*\d.*OY\s*$|Cu.*OY\s*$", draft.text):
        draft.rewrite(r"Y\s*$", "y")


_CHARGE = r"(?P<host>[A-Z][a-z]?|[)\]}])(?P<size>[1-8]?)(?P<sign>[+-])(?P<digit>(?<!\d.)[1-8])?"
_VARIABLE_NEXT = re.compile(r"\s*[\d.]*\s*[xyznmdδ]")


def strip_valences(draft: Draft) -> None:
    """Drop charges typed on the line, as in Fe2+Fe3+2O4, but leave amounts such as Al4+2x."""
    draft.rewrite(r"(?<=[A-Za-z])(?:\((?:I{1,3}|IV|VI{0,3})\)|I{2,3}(?![a-z]))", "")
    draft.rewrite(r"(?<=[A-Za-z])\+{2,}", "")
    draft.rewrite(_CHARGE, lambda match: _without_charge(match, draft))


def _without_charge(match: re.Match[str], draft: Draft) -> str:
    host, digit = match["host"], match["digit"] or ""
    if not _may_be_charge(match):
        return match[0]
    if host not in INDEX:
        return host + digit
    charge = int(match["sign"] + (match["size"] or "1"))
    if is_usual_valence(host, charge):
        rest = digit  # Cu+2O counts two ions of Cu+,
    elif digit and is_usual_valence(host, charge * int(digit)):
        rest = ""  # while Fe+3 gives a valence.
    else:
        return match[0]
    if digit:
        draft.flags.append("valence_assumed")
    return host + rest


def _may_be_charge(match: re.Match[str]) -> bool:
    before, after = match.string[: match.start()], match.string[match.end("sign") :]
    if _VARIABLE_NEXT.match(after):
        # Fe3+x is an amount, unless it fills a site, (Ni1-xFe3+x), or pairs with another valence.
        fills_site = re.search(r"[(+][A-Za-z]{0,2}1-x$", before) and after[:2] in ("x)", "x(")
        paired = re.search(rf"{re.escape(match['host'])}\d\+(?![\d.]*[a-zδ])", before + " " + after)
        return match["sign"] == "+" and bool(fills_site or paired or not match["size"])
    if match["sign"] == "+":
        return True
    if after.strip():
        return after.lstrip()[0] in ")](,·"
    return "+" in before or match["host"] == ")"  # A lone final minus is more often a lost δ.
