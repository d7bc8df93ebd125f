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
    atc: str  # Its ATC code. Empty if none has been checked.
    other_names: tuple[str, ...] = ()


CATALOGUE = [
    Drug("Sumatriptan", DrugClass.TRIPTAN, "N02CC01", ("Imigran", "Imitrex")),
    Drug("Naratriptan", DrugClass.TRIPTAN, "N02CC02", ("Amerge", "Naramig")),
    Drug("Zolmitriptan", DrugClass.TRIPTAN, "N02CC03", ("Zomig",)),
    Drug("Rizatriptan", DrugClass.TRIPTAN, "N02CC04", ("Maxalt",)),
    Drug("Almotriptan", DrugClass.TRIPTAN, "N02CC05", ("Axert", "Almogran")),
    Drug("Eletriptan", DrugClass.TRIPTAN, "N02CC06", ("Relpax",)),
    Drug("Frovatriptan", DrugClass.TRIPTAN, "N02CC07", ("Frova", "Migard")),
    Drug("Dihydroergotamine", DrugClass.ERGOT, "N02CA01", ("Migranal",)),
    Drug("Ergotamine", DrugClass.ERGOT, "N02CA02"),
    Drug("Paracetamol", DrugClass.NON_OPIOID, "N02BE01", ("Acetaminophen", "Tylenol", "Panadol")),
    Drug("Aspirin", DrugClass.NON_OPIOID, "N02BA01"),
    Drug("Ibuprofen", DrugClass.NON_OPIOID, "M01AE01", ("Advil", "Nurofen")),
    Drug("Naproxen", DrugClass.NON_OPIOID, "M01AE02", ("Aleve",)),
    Drug("Diclofenac", DrugClass.NON_OPIOID, "M01AB05", ("Cambia",)),
    Drug("Indomethacin", DrugClass.NON_OPIOID, "M01AB01", ("Indometacin",)),
    Drug("Paracetamol + aspirin + caffeine", DrugClass.COMBINATION, "", ("Excedrin",)),
    Drug("Butalbital mixture", DrugClass.COMBINATION, "", ("Fioricet",)),
    Drug("Codeine + paracetamol", DrugClass.COMBINATION, "N02AJ06", ("Co-codamol", "Tylenol 3")),
    Drug("Sumatriptan + naproxen", DrugClass.COMBINATION, "N02CC51", ("Treximet",)),
    Drug("Tramadol", DrugClass.OPIOID, "N02AX02", ("Ultram",)),
    Drug("Oxycodone", DrugClass.OPIOID, "N02AA05"),
    Drug("Codeine", DrugClass.OPIOID, ""),
    Drug("Lasmiditan", DrugClass.DITAN, "N02CC08", ("Reyvow",)),
    Drug("Ubrogepant", DrugClass.GEPANT, "N02CD04", ("Ubrelvy",)),
    Drug("Rimegepant", DrugClass.GEPANT, "N02CD06", ("Nurtec", "Vydura")),
    Drug("Zavegepant", DrugClass.GEPANT, "N02CD08", ("Zavzpret",)),
    Drug("Metoclopramide", DrugClass.UNCOUNTED, "A03FA01"),
    Drug("Prochlorperazine", DrugClass.UNCOUNTED, "N05AB04"),
    Drug("Oxygen", DrugClass.UNCOUNTED, "V03AN01", ("O2",)),
    Drug("Erenumab", DrugClass.PREVENTIVE, "N02CD01", ("Aimovig",)),
    Drug("Galcanezumab", DrugClass.PREVENTIVE, "N02CD02", ("Emgality",)),
    Drug("Fremanezumab", DrugClass.PREVENTIVE, "N02CD03", ("Ajovy",)),
    Drug("Eptinezumab", DrugClass.PREVENTIVE, "N02CD05", ("Vyepti",)),
    Drug("Atogepant", DrugClass.PREVENTIVE, "N02CD07", ("Qulipta",)),
    Drug("OnabotulinumtoxinA", DrugClass.PREVENTIVE, "M03AX01", ("Botox",)),
    Drug("Topiramate", DrugClass.PREVENTIVE, "N03AX11", ("Topamax",)),
    Drug("Valproate", DrugClass.PREVENTIVE, "N03AG01", ("Depakote",)),
    Drug("Propranolol", DrugClass.PREVENTIVE, "C07AA05", ("Inderal",)),
    Drug("Metoprolol", DrugClass.PREVENTIVE, "C07AB02"),
    Drug("Candesartan", DrugClass.PREVENTIVE, "C09CA06", ("Atacand",)),
    Drug("Amitriptyline", DrugClass.PREVENTIVE, "N06AA09"),
    Drug("Venlafaxine", DrugClass.PREVENTIVE, "N06AX16"),
    Drug("Flunarizine", DrugClass.PREVENTIVE, "N07CA03"),
    Drug("Verapamil", DrugClass.PREVENTIVE, "C08DA01"),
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
