"""The result of `check`."""

import attrs

from fastslow.results.result import Result


@attrs.frozen(kw_only=True, eq=False, repr=False)
class Checks(Result):
    """`table` has a row for each check."""

    identifier = "fastslow:Checks"
    rows_shown = None

    @property
    def passed(self) -> bool:
        return bool((self.table["result"] == "ok").all())
