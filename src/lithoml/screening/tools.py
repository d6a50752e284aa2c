"""The materials tools. This is the only place outside its own package that names one."""

from lithoml.perovskite import options as perovskite
from lithoml.route import options as route
from lithoml.supercon import options as supercon
from lithoml.synth import options as synth
from lithoml.tool.declaration import Declaration

DECLARATIONS: dict[str, Declaration] = {}
"""By name, in the order of their columns in a screen."""
QUESTIONS: dict[str, str] = {}


def register(*declarations: Declaration) -> None:
    """Let `assess` and `screen` ask these tools."""
    for each in declarations:
        DECLARATIONS[each.name] = each
        QUESTIONS[each.name] = each.question


register(supercon.DECLARATION, synth.DECLARATION, perovskite.DECLARATION, route.DECLARATION)
ASSESSED = ("supercon", "synth", "perovskite")
SCREENED = ("supercon", "synth")
