"""The results of several analyses as one."""

from collections.abc import Iterable, Mapping

import attrs
import pandas as pd

from fastslow.results.result import Drawer, Result


@attrs.frozen(kw_only=True, eq=False, repr=False)
class StudyResult(Result):
    """An analysis and further tests. The main table, options and ledger are the first part's."""

    identifier = "fastslow:StudyResult"

    #: Each result, by the name of its analysis or test.
    parts: Mapping[str, Result]

    @classmethod
    def of(cls, parts: Mapping[str, Result]) -> StudyResult:
        first, *others = results = list(parts.values())
        ledgers = [
            f"{part.title}: {part.ledger}"
            for part in others
            if part.ledger and str(part.ledger) != str(first.ledger)
        ]
        return cls(
            title=first.title,
            conclusion=" ".join(
                [first.conclusion, *(f"{p.title}: {p.conclusion}" for p in others)]
            ),
            paragraph=" ".join(_once(part.paragraph for part in results)),
            table=first.table,
            notes=_once([*(note for part in results for note in part.notes), *ledgers]),
            methods=" ".join(_once(part.methods for part in results)),
            references=_once(work for part in results for work in part.references),
            options={**first.options, **{name: parts[name].options for name in list(parts)[1:]}},
            ledger=first.ledger,
            parts=parts,
        )

    def sections(self) -> dict[str, pd.DataFrame]:
        return {
            f"{name}: {heading}": frame
            for name, part in self.parts.items()
            for heading, frame in part.sections().items()
        }

    def figures(self) -> dict[str, Drawer]:
        """The first part's figures keep their names, and the others' start with their test's."""
        return {
            f"{name}-{figure}" if position else figure: drawer
            for position, (name, part) in enumerate(self.parts.items())
            for figure, drawer in part.figures().items()
        }


def _once(texts: Iterable[str]) -> tuple[str, ...]:
    return tuple(filter(None, dict.fromkeys(texts)))
