"""Models, splits and statistics in the words of a paper."""

from collections.abc import Iterable

from fastslow.core.model import Model
from fastslow.data.ledger import Ledger
from fastslow.results.text import listing, p_text
from fastslow_plugins.split_models.model import SpecModel


def defined(model: Model) -> str:
    """A model's name, with what it is."""
    words = model.title.rstrip(".")
    if not words and isinstance(model, SpecModel):
        spec = model.spec
        own = (("person", spec.person), ("item", spec.item))
        parts = [f"{listing(names)} for each {what}" for what, names in own if names]
        words = f"{'a scoring rule' if spec.log_weight else 'a tree'} with {'; '.join(parts)}"
    if words[1:2].islower():
        words = words[0].lower() + words[1:]
    return f"{model.name} ({words})" if words else model.name


class Names:
    """Names models through a text, and defines each where it first appears."""

    def __init__(self, models: Iterable[Model]) -> None:
        self.undefined = {model.name: model for model in models}

    def __call__(self, names: str | Iterable[str]) -> str:
        return listing(
            defined(self.undefined.pop(name)) if name in self.undefined else name
            for name in ([names] if isinstance(names, str) else names)
        )


def split_methods(ledger: Ledger) -> str:
    """What fast means, and what was left out, for a methods paragraph."""
    sentences = [note for note in ledger.notes if note.startswith(("Fast means", "Time-outs"))]
    if ledger.left_out:
        reasons = listing(f"{count:,} ({reason})" for reason, count in ledger.left_out.items())
        sentences.append(f"Of {ledger.read:,} {ledger.unit}, we left out {reasons}.")
    elif sentences:
        sentences.append("No response was left out.")
    return " ".join(sentences)


def chi2_text(statistic: float, df: float, p: float, persons: int | None = None) -> str:
    """A chi-squared test in APA style."""
    freedom = f"{df:.1f}".removesuffix(".0") + (f", N = {persons:,}" if persons else "")
    return f"χ²({freedom}) = {statistic:.2f}, {p_text(p)}"


def interval_text(low: float, high: float, alpha: float, bounded: bool = False) -> str:
    """An interval in APA style. A `bounded` quantity cannot pass 1, and drops the leading 0."""
    ends = [bounded_text(end) if bounded else f"{end:z.2f}" for end in (low, high)]
    return f"{100 - 100 * alpha:g}% CI [{ends[0]}, {ends[1]}]"


def bounded_text(value: float) -> str:
    return f"{value:z.2f}".replace("0.", ".")


def level_text(alpha: float) -> str:
    return f"{alpha:g}".removeprefix("0")
