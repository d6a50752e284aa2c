"""What authors write around a formula: phases, names, conditions, dopants and definitions."""

import re

from lithoml.chemistry.elements import INDEX
from lithoml.chemistry.notation import Draft

_PHASE = (
    r"\d+[THRMC][a-d]?|Td|L1[02]|[a-w]|fcc|bcc|hcp|nano|alpha|beta|gamma|epsilon|kappa"
    r"|[PO]['′]?[23](?=-[(\[]?(?:Li|Na|K))"
)
_MEASURE = r"(?:T ?c\s*[=≈~]\s*)?\d[\d.]*\s*(?:K|°\s*C|[GM]Pa|kbar|nm)"
_NOTE = rf"[A-Za-z][a-z]{{3}}[A-Za-z ,-]*|{_MEASURE}(?:,\s*{_MEASURE})*|[01]{{3,4}}"
_DOPANT = r"(?>[\d.]+\s*(?:(?:mol|at)\.?\s*)?%?\s*|[xy])?([A-Z][a-z]?)(?:\d?\+|\(I+\))?"
_DOPANTS = rf"{_DOPANT}(?:\s*[,/]\s*{_DOPANT})*"
_COMPOUND = r"[^:]*[A-Z][^:A-Z,/]*[A-Z][^:]*"
_PLACEHOLDER = re.compile(
    r"(?<=[\s(\[,;])(?P<name>REE?|Ln|A[Ee]|TM|Ch|Pn|[A-Z])\s*=\s*(?P<symbol>[A-Z][a-z]?)\b"
    r"(?P<more>\s*(?:[,/-]|and|or)\s*[A-Z][a-z]?\b(?!\s*=))?(?:\s*[,;]\s*)?"
)


def strip_notes(draft: Draft) -> None:
    """Drop list numbers, quotes, footnote marks, and a closing note such as (anatase) or (8 K)."""
    draft.rewrite(r"""^(?:[\s"“·]|\d+[.)]\s)+|(?:[\s"”,;†‡]|(?<=\S)·|\s\[\d+\])+$""", "")
    draft.rewrite(r"\((?:s|l|g|aq|cr)\)$", "")
    draft.rewrite(rf"\s*\((?![^()]*hydrat)(?:{_NOTE})\)$", "", "note_ignored")
    short = re.search(r"\s\((?:(?!OH\))([A-Z]{2,})|([A-Z])[a-z]?-?\d{3,4})\)$", draft.text)
    if short and set(short[1] or short[2]) <= set(draft.text[: short.start()]):
        draft.rewrite(r"\s\([^()]*\)$", "", "note_ignored")  # Its initials: BiFeO3 (BFO).


def fill_placeholders(draft: Draft) -> None:
    """Put in the elements that a closing remark names, as in RFeAsO (R = Sm)."""
    definitions = [found for found in _PLACEHOLDER.finditer(draft.text) if found["symbol"] in INDEX]
    if not definitions:
        return
    for found in definitions:
        if found["more"]:
            reason = f"give {found['name']} one element, or write a template such as {{Ca|Sr}}TiO3"
            raise draft.fault(found.start("more"), reason)
    symbols = {found["name"]: found["symbol"] for found in definitions}
    draft.rewrite(_PLACEHOLDER.pattern, "")
    draft.rewrite(r"(?:[\s,;]|[(\[]\s*[)\]]|with|where)+$", "")
    draft.rewrite(rf"(?:{'|'.join(symbols)})(?![a-w])", lambda match: symbols[match[0]])


def strip_remarks(draft: Draft) -> None:
    """Drop what says nothing of the amounts: polytypes, site totals and uncertainties."""
    draft.rewrite(r"\(\?\)|\?\s*$", "", "doubtful_formula")
    draft.rewrite(rf"^(?:(?:{_PHASE})['′\"]*-|[α-ω]['′\"]*\s*-?)", "")
    draft.rewrite(r"[Σ∑]\s*=?\s*\d+(?:\.\d+)?", "")
    draft.rewrite(r"\.\d+\(\d+\)", lambda match: match[0].partition("(")[0])
    draft.rewrite(r"±\s*\d+(?:\.\d+)?|[~≈](?=\s*\d)", "")
    draft.rewrite(r"±|\+/?-", "+")


def strip_dopants(draft: Draft) -> None:
    """Keep the host of Y2O3:Eu3+, Nb:SrTiO3 or Nb-doped SrTiO3, which name no site for a dopant."""
    after, before = rf"\s*:\s*{_DOPANTS}\s*$", rf"^{_DOPANTS}(?:\s*:|[ -](?:co-?)?doped)\s*"
    for whole, dopants in ((_COMPOUND + after, after), (before + _COMPOUND, before)):
        if re.fullmatch(whole, draft.text):
            draft.rewrite(dopants, "", "dopant_left_out")
