"""Type aliases that several packages share."""

type SentencePair = tuple[str, str]  # Source and target text.
type LanguagePair = tuple[str, str]  # Source and target language.
type Span = tuple[int, int]  # Start and end offsets, in code points.
