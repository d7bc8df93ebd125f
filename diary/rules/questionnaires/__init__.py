"""The questionnaires. To add one, define an `Instrument` in a file here, and list it below."""

from diary.rules.questionnaires.hit6 import HIT6
from diary.rules.questionnaires.instrument import Instrument, Score
from diary.rules.questionnaires.midas import MIDAS

__all__ = ["HIT6", "INSTRUMENTS", "Instrument", "Score"]

INSTRUMENTS: dict[str, Instrument] = {instrument.key: instrument for instrument in (HIT6, MIDAS)}
