"""The drug catalogue, with the classes that ICHD-3 8.2 counts."""

import re
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from diary.rules.text import gettext_noop


class DrugClass(StrEnum):
    TRIPTAN = "triptan"
    ERGOT = "ergot"
    NON_OPIOID = "non_opioid"
    COMBINATION = "combination"
    OPIOID = "opioid"
    DITAN = "ditan"
    GEPANT = "gepant"
    UNKNOWN = "unknown"
    UNCOUNTED = "uncounted"
    PREVENTIVE = "preventive"


CLASS_NAMES = {
    DrugClass.TRIPTAN: gettext_noop("Triptans"),
    DrugClass.ERGOT: gettext_noop("Ergots"),
    DrugClass.NON_OPIOID: gettext_noop("Simple painkillers"),
    DrugClass.COMBINATION: gettext_noop("Combination painkillers"),
    DrugClass.OPIOID: gettext_noop("Opioids"),
    DrugClass.DITAN: gettext_noop("Ditans"),
    DrugClass.GEPANT: gettext_noop("Gepants"),
    DrugClass.UNKNOWN: gettext_noop("Other headache medicines"),
    DrugClass.UNCOUNTED: gettext_noop("Anti-sickness medicines and oxygen"),
    DrugClass.PREVENTIVE: gettext_noop("Preventives"),
}
ACUTE = frozenset(DrugClass) - {DrugClass.UNCOUNTED, DrugClass.PREVENTIVE}
_MIGRAINE_SPECIFIC = {DrugClass.TRIPTAN, DrugClass.ERGOT, DrugClass.DITAN, DrugClass.GEPANT}


class Drug(NamedTuple):
    """A drug by its generic name, with its brands and synonyms."""

    name: str
    drug_class: DrugClass
    other_names: tuple[str, ...]


# Each line is a generic name, then its brands and synonyms.
_NAMES = {
    DrugClass.TRIPTAN: [
        "Sumatriptan, Imigran, Imitrex",
        "Naratriptan, Amerge, Naramig",
        "Zolmitriptan, Zomig",
        "Rizatriptan, Maxalt",
        "Almotriptan, Axert, Almogran",
        "Eletriptan, Relpax",
        "Frovatriptan, Frova, Migard",
    ],
    DrugClass.ERGOT: ["Dihydroergotamine, Migranal", "Ergotamine"],
    DrugClass.NON_OPIOID: [
        "Paracetamol, Acetaminophen, Tylenol, Panadol",
        "Aspirin",
        "Ibuprofen, Advil, Nurofen",
        "Naproxen, Aleve",
        "Diclofenac, Cambia",
        "Indomethacin, Indometacin",
    ],
    DrugClass.COMBINATION: [
        "Paracetamol + aspirin + caffeine, Excedrin",
        "Butalbital mixture, Fioricet",
        "Codeine + paracetamol, Co-codamol, Tylenol 3",
        "Sumatriptan + naproxen, Treximet",
    ],
    DrugClass.OPIOID: ["Tramadol, Ultram", "Oxycodone", "Codeine"],
    DrugClass.DITAN: ["Lasmiditan, Reyvow"],
    DrugClass.GEPANT: ["Ubrogepant, Ubrelvy", "Rimegepant, Nurtec, Vydura", "Zavegepant, Zavzpret"],
    DrugClass.UNCOUNTED: ["Metoclopramide", "Prochlorperazine", "Oxygen, O2"],
    DrugClass.PREVENTIVE: [
        "Erenumab, Aimovig",
        "Galcanezumab, Emgality",
        "Fremanezumab, Ajovy",
        "Eptinezumab, Vyepti",
        "Atogepant, Qulipta",
        "OnabotulinumtoxinA, Botox",
        "Topiramate, Topamax",
        "Valproate, Depakote",
        "Propranolol, Inderal",
        "Metoprolol",
        "Candesartan, Atacand",
        "Amitriptyline",
        "Venlafaxine",
        "Flunarizine",
        "Verapamil",
    ],
}
CATALOGUE = [
    Drug(name, drug_class, tuple(others))
    for drug_class, lines in _NAMES.items()
    for name, *others in (line.split(", ") for line in lines)
]
_BY_NAME = {name.casefold(): drug for drug in CATALOGUE for name in (drug.name, *drug.other_names)}
# A strength or form. A lone digit is not one: Tylenol 3 is another drug than Tylenol.
_STRENGTH_OR_FORM = re.compile(
    r"\d[\d.,]* ?(mg|g|mcg)\b|\b[x×] ?\d+|\d+ ?[x×] |\d{2,}"
    r"|\b(nasal|spray|injection|tablets?|xr|er|sr|od|bd|bid|tds|daily)\b"
)


@lru_cache(maxsize=1024)
def find(name: str) -> Drug | None:
    """The drug that a generic or brand name means, with or without its strength."""
    return _BY_NAME.get(_STRENGTH_OR_FORM.sub("", name.casefold()).strip())


def usual_name(name: str) -> str:
    """One name for all of a drug's brands and spellings."""
    drug = find(name)
    return drug.name if drug else name.strip().capitalize()


def classify(name: str, own_class: str = "") -> DrugClass:
    """The catalogue's class, or for a patient's own drug the class that they gave it."""
    drug = find(name)
    return drug.drug_class if drug else DrugClass(own_class or DrugClass.UNKNOWN)


def is_migraine_specific(name: str, drug_class: str) -> bool:
    drug = find(name)
    return drug_class in _MIGRAINE_SPECIFIC or (drug is not None and "triptan" in drug.name)
