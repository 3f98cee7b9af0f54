"""Print the English-French phrase pairs as TSV, with a random value in each slot.

The pairs are model-written and under the project's MIT licence.

Each `*.tsv` file in this directory holds rows of English, a tab and French. A slot such as
`{time}` names a list in `slots.toml`; a digit suffix (`{time2}`) draws a different value from the
same list. French `de`, `à` and `que` are elided or contracted with the slot value that follows.
"""

import argparse
import random
import re
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

type Pair = tuple[str, str]
type Slots = dict[str, list[Pair]]

SLOT_PATTERN = re.compile(r"\{([^{}]*)\}")
# Marks the start of a slot value, so that the grammar rules change no other text.
MARKER = "\0"
FRENCH_RULES = (
    (rf"\b([Dd])e {MARKER}le ", r"\1u "),
    (rf"\b([Dd])e {MARKER}les ", r"\1es "),
    (rf"\bà {MARKER}le ", "au "),
    (rf"\bà {MARKER}les ", "aux "),
    (rf"\b([Dd]|[Qq]u)e {MARKER}(?=(?i:[aàâeéèêiîoôuœ])|huile)", r"\1'"),
)


def load_slots(path: Path) -> Slots:
    """Read the slot lists in `path`. A scalar value is identical in both languages."""
    return {
        name: [
            (value[0], value[1]) if isinstance(value, list) else (str(value), str(value))
            for value in values
        ]
        for name, values in tomllib.loads(path.read_text(encoding="utf-8")).items()
    }


def get_list_name(slot: str) -> str:
    return slot.rstrip("0123456789")


def read_rows(path: Path, slots: Slots) -> Iterator[Pair]:
    """Yield the rows of `path`. Raise ValueError on a malformed row."""
    for line_number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), start=1):
        if not line or line.startswith("#"):
            continue
        location = f"{path.name}:{line_number}"
        cells = line.split("\t")
        if len(cells) != 2 or not all(cell.strip() for cell in cells):
            raise ValueError(f"{location}: expected 2 non-empty tab-separated cells, got {cells}")
        english_slots, french_slots = (sorted(SLOT_PATTERN.findall(cell)) for cell in cells)
        for slot in english_slots + french_slots:
            if get_list_name(slot) not in slots:
                raise ValueError(f"{location}: unknown slot {slot!r}")
        if english_slots != french_slots:
            raise ValueError(
                f"{location}: slots differ: English has {english_slots}, French has {french_slots}"
            )
        yield cells[0], cells[1]


def fill_slots(template: str, values: dict[str, str]) -> str:
    """Substitute `values` into `template`, capitalizing a value at the start of `template`."""

    def format_value(match: re.Match[str]) -> str:
        value = values[match[1]]
        return value[0].upper() + value[1:] if match.start() == 0 else MARKER + value

    return SLOT_PATTERN.sub(format_value, template)


def expand_row(row: Pair, slots: Slots, generator: random.Random) -> Pair:
    values: dict[str, Pair] = {}
    for slot in dict.fromkeys(SLOT_PATTERN.findall(row[0])):
        candidates = slots[get_list_name(slot)]
        unused = [value for value in candidates if value not in values.values()]
        values[slot] = generator.choice(unused or candidates)
    english = fill_slots(row[0], {slot: value[0] for slot, value in values.items()})
    french = fill_slots(row[1], {slot: value[1] for slot, value in values.items()})
    for pattern, replacement in FRENCH_RULES:
        french = re.sub(pattern, replacement, french)
    english = re.sub(rf"\ba {MARKER}(?=8|eight)", "an ", english)
    # The period of a final "a.m." or "p.m." also ends the sentence.
    return english.replace(MARKER, "").replace(".m..", ".m."), french.replace(MARKER, "")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--copies", type=int, default=1, help="expansions per row (default: 1)")
    parser.add_argument("--seed", type=int, default=0, help="random seed (default: 0)")
    arguments = parser.parse_args()
    if arguments.copies < 1:
        parser.error(f"--copies must be at least 1, got {arguments.copies}")
    directory = Path(__file__).parent
    try:
        slots = load_slots(directory / "slots.toml")
        rows = [row for path in sorted(directory.glob("*.tsv")) for row in read_rows(path, slots)]
    except ValueError as error:
        sys.exit(f"error: {error}")
    generator = random.Random(arguments.seed)
    for _ in range(arguments.copies):
        for row in rows:
            line = "\t".join(expand_row(row, slots, generator)) + "\n"
            sys.stdout.buffer.write(line.encode())


if __name__ == "__main__":
    main()
