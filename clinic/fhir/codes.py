"""Code systems. A concept with no checked standard code has a local one only."""

from functools import cache, lru_cache
from typing import Any

from diary.rules import drugs

Json = dict[str, Any]

ATC = "http://www.whocc.no/atc"
ICD_10 = "http://hl7.org/fhir/sid/icd-10"
LOINC = "http://loinc.org"
SNOMED = "http://snomed.info/sct"
UCUM = "http://unitsofmeasure.org"
HL7 = "http://terminology.hl7.org/CodeSystem/"
LOCAL = "urn:cephalog:"

_ATC_BY_DRUG = {
    "Sumatriptan": "N02CC01",
    "Naratriptan": "N02CC02",
    "Zolmitriptan": "N02CC03",
    "Rizatriptan": "N02CC04",
    "Almotriptan": "N02CC05",
    "Eletriptan": "N02CC06",
    "Frovatriptan": "N02CC07",
    "Dihydroergotamine": "N02CA01",
    "Ergotamine": "N02CA02",
    "Paracetamol": "N02BE01",
    "Aspirin": "N02BA01",
    "Ibuprofen": "M01AE01",
    "Naproxen": "M01AE02",
    "Diclofenac": "M01AB05",
    "Indomethacin": "M01AB01",
    "Codeine + paracetamol": "N02AJ06",
    "Sumatriptan + naproxen": "N02CC51",
    "Tramadol": "N02AX02",
    "Oxycodone": "N02AA05",
    "Lasmiditan": "N02CC08",
    "Ubrogepant": "N02CD04",
    "Rimegepant": "N02CD06",
    "Zavegepant": "N02CD08",
    "Metoclopramide": "A03FA01",
    "Prochlorperazine": "N05AB04",
    "Oxygen": "V03AN01",
    "Erenumab": "N02CD01",
    "Galcanezumab": "N02CD02",
    "Fremanezumab": "N02CD03",
    "Eptinezumab": "N02CD05",
    "Atogepant": "N02CD07",
    "OnabotulinumtoxinA": "M03AX01",
    "Topiramate": "N03AX11",
    "Valproate": "N03AG01",
    "Propranolol": "C07AA05",
    "Metoprolol": "C07AB02",
    "Candesartan": "C09CA06",
    "Amitriptyline": "N06AA09",
    "Venlafaxine": "N06AX16",
    "Flunarizine": "N07CA03",
    "Verapamil": "C08DA01",
}

# By ICHD-3 code. A subtype that is not listed takes its parent's, which is true but says less.
# SNOMED's chronic migraine "without aura" and "primary" thunderclap say more than was confirmed.
_BY_DIAGNOSIS = {
    SNOMED: {
        "1": "37796009",
        "1.1": "56097005",
        "1.2": "4473006",
        "1.2.3": "59292006",
        "2.1": "230470007",
        "2.2": "230470007",
        "2.3": "230471006",
        "3.1": "193031009",
        "3.1.1": "230472004",
        "3.1.2": "230473009",
        "3.3.1": "725058003",
        "4.7": "230481005",
        "4.9": "122711000119109",
        "4.10": "121021000119105",
        "8.2": "698803006",
        "A1.1": "23186000",
    },
    ICD_10: {"1.1": "G43.0", "1.2": "G43.1", "1.3": "G43.3", "1.4.1": "G43.2", "2": "G44.2"},
}
PROBABLE = ("1.5", "2.4")


def coding(system: str, code: str) -> Json:
    return {"system": system, "code": code}


@cache
def hl7(system: str, code: str) -> Json:
    return {"coding": [coding(HL7 + system, code)]}


@lru_cache(maxsize=2000)
def local(system: str, code: str, text: str = "") -> Json:
    text = text or code.replace("_", " ").capitalize()
    return {"coding": [coding(LOCAL + system, code)], "text": text}


def with_standard(concept: Json, *standard: Json) -> Json:
    return concept | {"coding": [*standard, *concept["coding"]]}


@lru_cache(maxsize=2000)
def drug_codings(name: str) -> list[Json]:
    if not (drug := drugs.find(name)):
        return []
    atc = _ATC_BY_DRUG.get(drug.name)
    return [coding(ATC, atc) if atc else coding(LOCAL + "drug", drug.name)]


def diagnosis(code: str, name: str) -> Json:
    parts = [] if code.startswith(PROBABLE) else code.split(".")
    lineage = [".".join(parts[:length]) for length in range(len(parts), 0, -1)]
    nearest = {
        system: next((known[step] for step in lineage if step in known), None)
        for system, known in _BY_DIAGNOSIS.items()
    }
    standard = [coding(system, found) for system, found in nearest.items() if found]
    return with_standard(local("ichd-3", code, name), *standard)


PAIN = with_standard(local("observation", "pain", "Pain, 0 to 10"), coding(LOINC, "72514-3"))
ATTACK = with_standard(
    local("observation", "attack", "Headache attack"), coding(SNOMED, "25064002")
)
