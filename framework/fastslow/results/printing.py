"""A result as plain text."""

import textwrap

from fastslow.results.record import Record
from fastslow.results.text import frame_text

WIDTH = 100


def result_text(result: Record) -> str:
    prose = (result.conclusion, result.paragraph)
    parts = [result.title, *(textwrap.fill(text, WIDTH, break_on_hyphens=False) for text in prose)]
    for heading, frame in result.sections().items():
        if len(frame):
            parts.append(f"{heading}\n{frame_text(frame, result.rows_shown)}")
    ledger = [str(result.ledger), *result.ledger.notes] if result.ledger else []
    notes = [
        textwrap.fill(note, WIDTH, subsequent_indent="  ") for note in (*ledger, *result.notes)
    ]
    return "\n\n".join(filter(None, [*parts, "\n".join(notes)]))
