"""A slow, plain judge of the rules, which shares no code with the engine.

It lists everything a player could do with the cards and then asks each rule in turn.
`options` is always a dict of every resolved option, and `position` the JSON form of a position.
"""

from .matches import match_leaders
from .melds import canonical_meld, canonical_table, is_meld
from .scoring import scores
from .turns import legal_tables, legal_turns

__all__ = [
    "canonical_meld",
    "canonical_table",
    "is_meld",
    "legal_tables",
    "legal_turns",
    "match_leaders",
    "scores",
]
