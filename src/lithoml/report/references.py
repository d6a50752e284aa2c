"""Full references for the methods paragraphs, each written once in `bibliography/`."""

import tomllib
from functools import cache
from importlib.resources import files


@cache
def _references() -> dict[str, dict[str, str]]:
    subjects = (files(__package__) / "bibliography").iterdir()
    return tomllib.loads("\n".join(each.read_text(encoding="utf-8") for each in subjects))


def cite(*keys: str) -> list[str]:
    """Return the references with these keys, each once, in alphabetical order.

    >>> cite("geurts2006", "geurts2006")[0][:71]
    'Geurts, P., Ernst, D., Wehenkel, L. (2006). Extremely randomized trees.'
    """
    return sorted({_written(_references()[key]) for key in keys}, key=str.casefold)


def _written(entry: dict[str, str]) -> str:
    def joined(*fields: str) -> str:
        return " ".join(filter(None, map(entry.get, fields)))

    who = joined("authors") + (f" ({entry['year']})" if "year" in entry else "")
    where = ", ".join(filter(None, (joined("journal", "volume"), joined("pages"))))
    text = "".join(
        f"{part.rstrip('.')}. " for part in (who.strip(), joined("title"), where) if part
    )
    return f"{text}https://doi.org/{entry['doi']}" if "doi" in entry else text.rstrip()
