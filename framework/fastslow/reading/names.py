"""The names that columns usually have."""

import functools
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import attrs

ROLES = ("person", "item", "correct", "rt", "condition", "group", "time", "answer")
#: Stands for the item in the column names of a wide file.
ITEM = "{item}"

#: How far down the header may be.
HEAD_LINES = 200

_NUMBER = "(id|idx|nr|no|num|number|code|name|label)?"
_UNIT = "(in)?(s|secs?|seconds|ms|msecs?|millis|milliseconds)?"
#: Patterns for `key(name)`.
USUAL = {
    "person": "id|pid|sid|ppn|(pp|person|subject|subj|sub|participant|user|student|learner"
    f"|respondent|examinee|player|worker|anonstudent){_NUMBER}",
    "item": f"(item|question|problem){_NUMBER}",
    "correct": "resp|correct|iscorrect|correctness|corr|acc|accuracy|accurate|score"
    "|(response|resp|answer)correct",
    "rt": f"(rt|responsetime|resptime|reactiontime|latency|responselatency){_UNIT}",
    "condition": f"(condition|cond){_NUMBER}",
    "group": f"(group|grp){_NUMBER}",
    "time": "time|timestamp|date|datetime|createdat|answeredat|submittedat",
    "answer": "answer|response|choice|givenanswer|answergiven",
}
#: Names that are taken even beside look-alikes.
WINNERS = {role: role for role in ("item", "rt", "condition", "group", "time", "answer")}
WINNERS |= {"person": "id", "correct": "resp"}
#: PsychoPy and E-Prime put the name of a component first, as in `key_resp.rt`.
_COMPONENT = {"rt": r".+\.rt", "correct": r".+\.(corr|acc)"}
#: Not enough to take a column as the persons, but too much to pool its rows as one person's.
PERSON_HINT = (
    "subj|partic|person|user|student|pupil|child|patient|observer|animal|monkey|prolific|proband"
    "|teilnehm|sujet|deelnemer|^(s|ss|p|vp|vpn|uid|uuid|who|name|code|initials|case|rat|mouse)$"
)

_WIDE = {
    "rt": ("rt", "responsetime", "response_time", "latency", "time", "t"),
    "correct": ("y", "x", "resp", "correct", "corr", "acc", "accuracy", "score", "item", "q"),
}


@functools.lru_cache(maxsize=4096)
def key(name: str) -> str:
    """A name without its case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", name).casefold())


def candidates(role: str, names: Iterable[str]) -> list[str]:
    """The columns whose names suggest this role."""
    names = list(names)
    found = [name for name in names if re.fullmatch(USUAL[role], key(name))]
    if not found and role in _COMPONENT:
        return [name for name in names if re.fullmatch(_COMPONENT[role], name, re.IGNORECASE)]
    return found


def matching(pattern: str, names: Iterable[str]) -> dict[str, str]:
    """The columns that fit a pattern such as 'RT{item}', each with its item."""
    before, _, after = map(re.escape, pattern.strip().partition(ITEM))
    fits = re.compile(f"{before}(.+){after}", re.IGNORECASE).fullmatch
    return {name: match[1].strip() for name in names if (match := fits(name))}


def wide_patterns(role: str, names: Sequence[str]) -> list[str]:
    """The usual patterns for this role that several of the names fit."""
    found = []
    for word in _WIDE[role]:
        near = [name for name in names if word in name.lower()]
        if len(near) < 2:
            continue
        joined = [f"{word}{mark}{ITEM}" for mark in "_. -"]
        joined += [f"{ITEM}{mark}{word}" for mark in "_ -"]
        found += [pattern for pattern in joined if len(matching(pattern, near)) > 1]
        if sum(item[:1].isdigit() for item in matching(word + ITEM, near).values()) > 1:
            found.append(word + ITEM)
    return [_as_spelled(pattern, next(iter(matching(pattern, names)))) for pattern in found]


def _as_spelled(pattern: str, name: str) -> str:
    before, _, after = pattern.partition(ITEM)
    return name[: len(before)] + ITEM + name[len(name) - len(after) :]


@attrs.frozen
class HeaderFinder:
    """Tells the row of column names from the titles and notes above it."""

    #: The columns that the user named or numbered, by role.
    named: Mapping[str, str] = attrs.Factory(dict)

    def roles(self, row: Sequence[Any]) -> set[str]:
        """The roles that a row has names for."""
        names = [cell.strip() for cell in row if isinstance(cell, str) and len(cell) < 200]
        has_letters = any(map(str.isalpha, "".join(names)))
        return {role for role in ROLES if has_letters and self._has(role, names)}

    def _has(self, role: str, names: list[str]) -> bool:
        name = self.named.get(role)
        if name is None or name.isdecimal():
            return bool(candidates(role, names) or (role in _WIDE and wide_patterns(role, names)))
        return bool(matching(name, names)) if ITEM in name else key(name) in map(key, names)

    def has_times(self, names: Sequence[str]) -> bool:
        position = self.named.get("rt", "")
        return int(position) <= len(names) if position.isdecimal() else "rt" in self.roles(names)

    def rank(self, rows: Sequence[Sequence[Any]]) -> int:
        """From 2 on, a sheet holds data. A codebook has a cell "rt" too, but not among names."""
        roles = self.roles(self.find(rows)[1])
        return 3 if "rt" in roles and len(roles) > 1 else int(bool(roles)) - (not rows)

    def find(self, rows: Iterable[Sequence[Any]]) -> tuple[int, Sequence[Any], bool]:
        """The table's first row, its names, and whether that row holds them or data.

        The header names the most roles. A tie goes to the fuller, earlier row.
        """
        best, position, seen = (False, 0, 0), 0, list[Sequence[Any]]()
        for row in rows:
            roles = self.roles(row)
            score = ("rt" in roles, len(roles), sum(cell not in ("", None) for cell in row))
            if score > best:
                best, position = score, len(seen)
            seen.append(row)
            # A comment may list the columns too, so the search goes on below one.
            if score >= (True, 2) and not str(row[0]).startswith("#"):
                break
        names = seen[position] if seen else []
        if best[0] or not _has_number(names):
            return position, names, True
        first = [len(row) == len(names) and _has_number(row) for row in seen].index(True)
        # R leaves the heading of its row names empty, so a row of data is fuller than the header.
        if first and len(seen[first - 1]) == len(names) and all(seen[first - 1][1:]):
            return first - 1, seen[first - 1], True
        return first, range(1, len(names) + 1), False


def _has_number(row: Sequence[Any]) -> bool:
    return any(re.fullmatch(r"\s*-?[\d.,]*\d\s*", str(cell)) for cell in row)
