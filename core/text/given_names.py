"""Common English and French given names."""

_GIVEN_NAMES = frozenset(
    """aaron adam ahmed alain alan albert alex alexander alexandre ali alice amanda amélie amy andré
    andrew andy angela ann anna anne anthony antoine arthur barbara ben benjamin bernard beth betty
    bill bob brian bruno camille carl carlos carol caroline catherine céline charles charlie
    charlotte chloe chloé chris christine christophe christopher claire clara claude dan daniel
    dave david deborah denis diana diane donald dorothy edward elena eliza elizabeth ella ellen
    élodie émile émilie emily emma eric éric ethan eva eve fatima françois françoise frank fred
    gabriel gary george georges grace greg guillaume hannah harry helen hélène henri henry hugo ian
    isabel isabella isabelle jack jacob jacques jake james jane janet jason jean jeanne jeff
    jennifer jenny jeremy jessica jill jim joan joe john jonathan josé joseph josh juan judy jules
    julia julie julien juliet juliette karen kate katie ken kevin kim laura laurent léa leo léo liam
    lily linda lisa louis louise luc lucas lucie lucy luke manon marc marcel margaret maria marie
    mark martha martin mary mathieu matt matthew megan mia michael michel michelle mike mohamed
    monique nancy nathalie nathan nick nicolas nicole nina noah oliver olivia olivier omar oscar
    patricia patrick paul pauline peter philip philippe pierre rachel rebecca richard rob robert
    roger romeo ruth ryan sally sam samuel sandra sara sarah scott sean simon sofia sophia sophie
    stéphane stephanie stephen steve steven sue susan sylvie ted thierry thomas tim tina tom tony
    victor victoria vincent walter wendy william yves zoe zoé""".split()
)
_HOMOGRAPHS = frozenset(
    "bill bob carol claire frank grace jack jean lily mark pierre rob sue".split()
)


def is_given_name(word: str) -> bool:
    return word.lower().partition("-")[0] in _GIVEN_NAMES


def is_unambiguous_given_name(word: str) -> bool:
    """False for a name that is also an ordinary word, as in "Mark Unread"."""
    return is_given_name(word) and word.lower() not in _HOMOGRAPHS
