"""The options of the route commands."""

from lithoml.options import SEED, Option
from lithoml.tool.declaration import Declaration, Subcommand

GRAMS = Option(
    "grams",
    "Batch",
    "The mass of the product to weigh out for, in grams.",
    float,
    1.0,
    between=(1e-3, 1e6),
    unit="g",
    metavar="G",
)
DECLARATION = Declaration(
    "lithoml.route",
    "What do I weigh out, and how do I fire it?",
    (GRAMS,),
    train=Subcommand("Rebuild the model of routes from the published recipes.", (SEED,)),
    validate=Subcommand("Score the routes on chemical systems and papers held out.", (SEED,)),
)
