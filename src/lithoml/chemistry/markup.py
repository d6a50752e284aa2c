"""Turn the Unicode, HTML, LaTeX and RRUFF markup of a formula into plain text."""

import html
import re
import unicodedata

from lithoml.chemistry.notation import VACANCY, Draft

_LATEX_SYMBOLS = {
    "cdot": "·", "bullet": "·", "times": "·", "pm": "±", "approx": "≈", "sim": "~", "le": "≤",
    "leq": "≤", "Box": VACANCY, "square": VACANCY, "textendash": "-", "textminus": "-",
    "textsuperscript": "^", "alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "kappa": "κ",
}  # fmt: skip
_LATEX_STYLE = r"\\(?:ensuremath|math[a-z]{2}|text[a-z]*|ce|ch|rm|it|bf|left|right)(?![a-z])"
# Cyrillic and Greek letters that print like Latin ones.
_LOOKALIKES = dict(zip("АВСЕНКМОРТасеорхуΑΒΗΙΚΜΝΟΡΤΖ", "ABCEHKMOPTaceopxyABHIKMNOPTZ", strict=True))


def strip_markup(draft: Draft) -> None:
    """Leave the counts on the line, and drop the superscripts."""
    is_latex = re.search(r"[\\$]|_\{", draft.text)
    draft.rewrite(r"\\([A-Za-z]+) ?", lambda match: _LATEX_SYMBOLS.get(match[1], match[0]))
    draft.rewrite(_LATEX_STYLE, "")
    draft.rewrite(r"\\[,;:! ]", " ")
    draft.rewrite(r"&#?\w{1,8};", lambda match: html.unescape(match[0]))
    draft.rewrite(r"Â?[·•∙⋅・･*×]", "·")
    draft.rewrite(r"[‐-―−]", "-")
    draft.rewrite(r"delta|[∂𝛿ẟΔ]", "δ")
    draft.rewrite(r"\[box\]|\[ ?\]|[☐◻▢⬜]", VACANCY)
    # A superscript is a charge or a mass number, and changes no amount.
    draft.rewrite(r"(?i:<sup>[^<]*</sup>)|\^\{[^{}]*\}|\^[\dIV+-]*\^|\^\d?[+-]|[⁰¹²³⁴-⁻]+", "")
    draft.rewrite(r"(?:(?<=[₀-₉])|(?<=</sub>))\.(?=[0-9])", "·")
    if is_latex:  # Its braces do not print, so {MgB}_2 is MgB2.
        draft.rewrite(r"\\?[{}]", lambda match: match[0][1:])
    draft.rewrite(r"(?i:</?(?:sub|inf|i|em|b)>)|[_$\u200b\ufeff]", "")
    draft.rewrite(r"[0-9]*[¼-¾⅐-⅞]", _decimal)
    draft.rewrite(r"\d+(?:\.\d+)?[eE][+-]\d{1,2}(?!\d)", lambda match: f"{float(match[0]):.12f}")
    draft.rewrite(r"(?<=[\w)])@(?=[A-Z(])", "")  # What a cage holds: Sc3N@C80.
    draft.rewrite(r"ᵧ", "y")
    draft.rewrite(r"[^\x00-\x7f]", _latin)
    draft.rewrite(r"\s{2,}", " ")
    draft.rewrite(r"[−⁄]", lambda match: "-" if match[0] == "−" else "/")
    draft.rewrite(r"(?<![\d.])\d+,\d+(?![.+\d])", lambda match: match[0].replace(",", "."))


def _decimal(match: re.Match[str]) -> str:
    return str(int(match[0][:-1] or 0) + unicodedata.numeric(match[0][-1]))


def _latin(match: re.Match[str]) -> str:
    return _LOOKALIKES.get(match[0]) or unicodedata.normalize("NFKC", match[0])
