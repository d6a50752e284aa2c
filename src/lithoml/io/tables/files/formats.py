"""Name the formats that are mistaken for tables."""

import re

from lithoml.errors import InputError

_SAVE = "Save the table as .csv or .xlsx."
_UNPACK = "Unpack it, and give the table inside."
_QUANTIFY = "Export the quantified results as .csv or .xlsx."
_FORMATS = [
    (rb"%PDF", "a PDF", "Copy the table into a spreadsheet."),
    (rb"\x89PNG|\xff\xd8\xff|GIF8|II\*\0|MM\0\*", "an image", "Type or export the table."),
    (rb"\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a", "a compressed archive", _UNPACK),
    (rb"SQLite format|.{4}Standard (?:Jet|ACE)", "a database", _SAVE),
    (rb"PAR1\x15|ARROW1|\x89HDF|\x93NUMPY|MATLAB \d|RD[XA]\d\n", "binary data", _SAVE),
    (rb"#FORMAT *: *EMSA|.{0,200}<TRTSpectrum", "an X-ray spectrum", _QUANTIFY),
    (rb"(?:.{0,200}<!doctype html|<html|<table)", "a web page", _SAVE),
    (rb"<\?xml|<!doctype", "XML", _SAVE),
    (rb"\{\\rtf", "a word processor's document", _SAVE),
    (rb'\[?\s*\{\s*"', "JSON", _SAVE),
    (rb"(?:#[^\n]*\n\s*)*data_\S*\s+(?:_|loop_|#)", "a crystal structure (CIF)", _SAVE),
]
_MEMBERS = {
    "word/document.xml": ("a Word document", _SAVE),
    "ppt/presentation.xml": ("a PowerPoint file", _SAVE),
    "Index/Document.iwa": ("an Apple Numbers file", _SAVE),
    "model.json": ("a saved model", "Give it as the model, and a table as the input."),
}


def refuse_other_format(start: bytes) -> None:
    """Stop if the first bytes of a file are those of a format that is not read."""
    for pattern, name, mend in _FORMATS:
        if re.match(pattern, start[:4096].lstrip(b"\xef\xbb\xbf \t\r\n"), re.I | re.S):
            raise _refusal(name, mend)


def refuse_other_archive(members: list[str]) -> None:
    """Stop if a zip file is no workbook."""
    if not any(name.startswith(("xl/", "content.xml")) for name in members):
        known = (_MEMBERS[name] for name in members if name in _MEMBERS)
        raise _refusal(*next(known, ("a zip archive", _UNPACK)))


def _refusal(name: str, mend: str) -> InputError:
    return InputError(f"The file is {name}, not a text table or a workbook. {mend}")
