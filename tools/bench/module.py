"""The little that the benchmark needs to know about SPIR-V."""

from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

MAGIC, HEADER_WORDS = 0x07230203, 5
EXT_INST_IMPORT, EXT_INST, EXT_INST_WITH_FORWARD_REFS = 11, 12, 4433
FUNCTION, LOOP_MERGE, UNROLL = 54, 246, 1
TYPE_INT, SPEC_TRUE, SPEC_FALSE, SPEC_CONSTANT, DECORATE, SPEC_ID = 21, 48, 49, 50, 71, 1
# From OpSourceContinued to OpLine, then OpNoLine and OpModuleProcessed.
DEBUG_OPCODES = {2, 3, 4, 5, 6, 7, 8, 317, 330}


@dataclass(frozen=True)
class Size:
    """Debug instructions count for neither."""

    instructions: int
    bytes: int


def read_words(path: Path) -> "array[int]":
    words = array("I", path.read_bytes())
    if words[0] != MAGIC:
        words.byteswap()
    return words


def instructions(words: "array[int]") -> Iterator[tuple[int, int, int]]:
    """The opcode, position and length of each."""
    at = HEADER_WORDS
    while at < len(words):
        length = max(words[at] >> 16, 1)
        yield words[at] & 0xFFFF, at, length
        at += length


def size(path: Path) -> Size:
    words = read_words(path)
    count, total, in_functions = 0, HEADER_WORDS, False
    debug_sets: set[int] = set()
    for opcode, at, length in instructions(words):
        is_extended = opcode in (EXT_INST, EXT_INST_WITH_FORWARD_REFS)
        if opcode in DEBUG_OPCODES or (is_extended and words[at + 3] in debug_sets):
            continue
        if opcode == EXT_INST_IMPORT and b"DebugInfo" in words[at : at + length].tobytes():
            debug_sets.add(words[at + 1])
        in_functions |= opcode == FUNCTION
        count += in_functions
        total += length
    return Size(count, 4 * total)


def without_unroll_hints(path: Path) -> bytes | None:
    """The module with its `Unroll` hints cleared, if it has any."""
    words = read_words(path)
    hinted = [
        at + 3 for opcode, at, _ in instructions(words) if opcode == LOOP_MERGE and words[at + 3] & UNROLL
    ]
    for control in hinted:
        words[control] &= ~UNROLL
    return words.tobytes() if hinted else None


def integer_spec_constants(path: Path) -> dict[int, int | bool]:
    """The defaults of the booleans and 32-bit integers, by `SpecId`. Negative ones are left out."""
    words = read_words(path)
    spec_ids: dict[int, int] = {}
    integers: set[int] = set()
    defaults: dict[int, int | bool] = {}
    for opcode, at, _ in instructions(words):
        if opcode == DECORATE and words[at + 2] == SPEC_ID:
            spec_ids[words[at + 1]] = words[at + 3]
        elif opcode == TYPE_INT and words[at + 2] == 32:
            integers.add(words[at + 1])
        elif opcode in (SPEC_TRUE, SPEC_FALSE) and words[at + 2] in spec_ids:
            defaults[spec_ids[words[at + 2]]] = opcode == SPEC_TRUE
        elif (
            opcode == SPEC_CONSTANT
            and words[at + 1] in integers
            and words[at + 2] in spec_ids
            and words[at + 3] >> 31 == 0
        ):
            # A workgroup size may share its id with another constant, and has no useful default.
            defaults.setdefault(spec_ids[words[at + 2]], words[at + 3])
    return defaults
