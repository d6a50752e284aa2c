"""How many compositions a second the shipped synthesizability model scores on one core.

python benchmarks/synth.py
"""

from measure import best_cpu_seconds
from threadpoolctl import threadpool_limits

from lithoml.chemistry.balance import is_charge_balanced
from lithoml.chemistry.templates import Template
from lithoml.synth.compounds import plain_fractions
from lithoml.synth.estimate import estimate

TEMPLATE = "{La|Ba|Na}{1-x}Sr{x}Mn{1-y}Ti{y}O3"


def main() -> None:
    fractions = plain_fractions(Template(TEMPLATE, 0.01).points().formulas)
    with threadpool_limits(1):
        for job in (estimate, is_charge_balanced):
            seconds = best_cpu_seconds(lambda job=job: job(fractions))
            print(f"{job.__name__}: {len(fractions) / seconds:,.0f} rows a second")


if __name__ == "__main__":
    main()
