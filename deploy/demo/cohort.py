"""A made-up BoNT-A cohort. As in published ones, only the cycle before says much about the next."""

import random

from clinic.treatments.cohort_file import ImportedCycle


def past_cycles(patients: int = 150, seed: int = 0) -> list[ImportedCycle]:
    dice, cycles = random.Random(seed), []
    for n in range(patients):
        values = {
            "age": float(dice.randint(20, 65)),
            "female": float(dice.random() < 0.85),
            "headache_days": float(dice.randint(15, 28)),
            "hit6": float(dice.randint(58, 74)),
            "overuse": float(dice.random() < 0.5),
            "haemoglobin": round(dice.gauss(13.6, 1), 1),
        }
        benefit = dice.gauss(35, 22)
        for number in (1, 2, 3):
            fall = dice.gauss(benefit, 15) / 100
            days = min(max(round(values["headache_days"] * (1 - fall)), 0), 28)
            after: dict[str, float] = {"headache_days_after": days}
            cycles.append(ImportedCycle(f"SIM-BONT-{n}", number, values, after))
    return cycles
