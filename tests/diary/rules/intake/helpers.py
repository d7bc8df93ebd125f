HOUR = 60
BASE = {
    "age": 30,
    "sex": "female",
    "known_migraine": False,
    "family": [],
    "pattern": "attacks",
    "months": 24,
    "days": 2,
    "onset": "gradual",
    "timing": "any",
    "autonomic": [],
    "aura": [],
    "drugs": [],
    "menstrual": "no",
}
M = BASE | {
    "attacks": 5,
    "minutes": 6 * HOUR,
    "side": "one",
    "areas": ["temple"],
    "quality": "pulsating",
    "intensity": 7,
    "activity": True,
    "symptoms": ["nausea"],
}
