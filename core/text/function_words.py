"""English and French words that indicate where a sentence can start or cannot end.

All entries are lower-case. Other languages rely on punctuation, case and line length alone.
"""

# After a period, these start a sentence even in text that has no case distinction.
CLAUSE_OPENERS = frozenset(
    """i we you he she it they there please let thank thanks sorry yes why what how don do
    je j nous vous tu il ils elle elles c ça merci oui pourquoi veuillez""".split()
)

ARTICLES_AND_POSSESSIVES = frozenset(
    """a an the my your our their its every
    le la les un une des du au aux mon ma mes ton ta tes sa ses notre votre nos vos leur leurs
    cet cette ces chaque""".split()
)

# These are capitalized only at the start of a sentence, "I" excepted.
SENTENCE_OPENERS = (
    CLAUSE_OPENERS
    | ARTICLES_AND_POSSESSIVES
    | frozenset(
        """this that these those his her some many most all each both nobody everyone nothing no
        not but and or so then now here however also yet still if when where who which while after
        before because although since as in on at for with to from by is are was were does did can
        could would should have has had be see take use go come call try make bring tomorrow today
        l ce cela ceci on mais et donc puis ensuite alors cependant si quand où qui que qu quel
        quelle comment dans pour avec après avant tout tous ne n s non est voici voilà demain
        """.split()
    )
)

# A sentence cannot end in one of these.
NON_FINAL_WORDS = ARTICLES_AND_POSSESSIVES | frozenset(
    """and or but nor because whose than whether although
    et ou mais de à en dans sur par pour chez vers sans sous que qui dont ne se je""".split()
)

# A sentence rarely ends in one of these, though an interface string may: "Save as", "Log in".
RARELY_FINAL_WORDS = frozenset(
    """of to in on at for with from by about into over under between through during including near
    after before until since as that this these those which who when where if while his her some
    any very is are was were be been am has have had will would can could should must not i we he
    she they
    avec entre depuis pendant avant après comme si quand où ce son très est sont était ont sera
    il elle ils elles nous vous""".split()
)
