"""Reduce the many ways of typing a formula to one plain notation.

What comes out has no markup, charges or remarks, and `·` as its only adduct dot. Each character
remembers where it stood in the original, so that a fault can be pointed at.
"""

import html
import re
import unicodedata
from collections.abc import Callable

from lithoml.chemistry.charges import is_usual_valence
from lithoml.chemistry.elements import INDEX
from lithoml.errors import InputError

VACANCY = "□"


class FormulaError(InputError):
    """Text that is not a formula. `position` counts the characters of that text from 1."""

    def __init__(self, formula: str, position: int, reason: str) -> None:
        super().__init__(formula, position, reason)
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


def strip_markup(draft: Draft) -> None:
    """Turn Unicode, HTML, LaTeX and RRUFF sub- and superscripts into plain text."""
    draft.rewrite(r"&#?\w{1,8};", lambda match: html.unescape(match[0]))
    draft.rewrite(r"Â?[·•∙⋅・･*×]|\\cdot", "·")
    draft.rewrite(r"[‐-―−]", "-")
    draft.rewrite(r"\\delta|delta|[∂𝛿ẟΔ]", "δ")
    draft.rewrite(r"\[box\]|\[ ?\]|[☐◻▢⬜]", VACANCY)
    # A superscript is a charge or a mass number, and changes no amount.
    draft.rewrite(r"(?i:<sup>[^<]*</sup>)|\^\{[^{}]*\}|\^[\dIV+-]*\^|\^\d?[+-]|[⁰¹²³⁴-⁻]+", "")
    draft.rewrite(r"(?:(?<=[₀-₉])|(?<=</sub>))\.(?=[0-9])", "·")
    draft.rewrite(r"_\{[^{}]*\}", lambda match: match[0][2:-1])
    draft.rewrite(r"(?i:</?(?:sub|i|em|b)>)|[_$\u200b\ufeff]", "")
    draft.rewrite(r"[0-9]*[¼-¾⅐-⅞]", _decimal)
    draft.rewrite(r"ᵧ", "y")
    draft.rewrite(r"[^\x00-\x7f]", lambda match: unicodedata.normalize("NFKC", match[0]))
    draft.rewrite(r"−", "-")
    draft.rewrite(r"(?<![\d.])\d+,\d+(?![.+\d])", lambda match: match[0].replace(",", "."))


def _decimal(match: re.Match[str]) -> str:
    return str(int(match[0][:-1] or 0) + unicodedata.numeric(match[0][-1]))


def expand_cations(draft: Draft) -> None:
    """Write out methylammonium and formamidinium, as in MAPbI3 and FA0.9Cs0.1PbI3."""
    draft.rewrite(r"MA(?![a-wz])", "(CH3NH3)")
    draft.rewrite(r"FA(?![a-wz])", "(CH(NH2)2)")


def strip_remarks(draft: Draft) -> None:
    """Drop what says nothing of the amounts: polytypes, states, site totals and uncertainties."""
    draft.rewrite(r"\(\?\)|\?\s*$", "", "doubtful_formula")
    draft.rewrite(r"^\s*(?:\d+[THRMC][a-d]?|[α-ω]|alpha|beta|gamma|kappa|[achot])['′\"]*-", "")
    draft.rewrite(r"\((?:s|l|g|aq|cr)\)\s*$", "")
    draft.rewrite(r"[Σ∑]\s*=?\s*\d+(?:\.\d+)?", "")
    draft.rewrite(r"\.\d+\(\d+\)", lambda match: match[0].partition("(")[0])
    draft.rewrite(r"±\s*\d+(?:\.\d+)?|[~≈](?=\s*\d)", "")
    draft.rewrite(r"±|\+/?-", "+")


_END_OF_PART = r"(?=\s*(?:$|[.·)\]]))"
_SOLVENT = rf"(?:[HD]2O2?|NH3|\(H2O\)){_END_OF_PART}"
_OXIDE = rf"(?:SiO2|TiO2|CO2|SO3|Al2O3|Fe2O3|B2O3|P2O5|CaO|MgO|Na2O|K2O){_END_OF_PART}"
_COEFFICIENT = r"(?:\d+(?:[./-]\d+)?|[nx])"


def settle_dots(draft: Draft) -> None:
    """Tell a full stop that joins two parts, as in CaSO4.2H2O, from a decimal point."""

    def join(match: re.Match[str]) -> str:
        count, molecule = match["count"], match["molecule"]
        starts_part = re.search(r"(?:^|[·(\[])[\d.\s-]*$", draft.text[: match.start()])
        if count == "0" or starts_part:
            return match[0]
        draft.flags.append("dot_assumed")
        return f"{count}·{molecule}"

    draft.rewrite(rf"\s+x\s+(?={_COEFFICIENT}\s*{_SOLVENT})|\s\.\s*|\.\s*(?=[A-Z(\[])", "·")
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
