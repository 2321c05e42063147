"""The sentences of a methods paragraph that describe the models and the recording of the times."""

from collections.abc import Sequence

from fastslow_plugins.time_models.model import TimeModel
from fastslow_plugins.time_models.recording import ROUNDINGS
from fastslow_plugins.time_models.responses import TimedResponses


def definitions(models: Sequence[TimeModel]) -> str:
    described = [(model.name, model.spec.description or model.title) for model in models]
    return " ".join(f"The {name} model is {words}." for name, words in described if words)


def references(models: Sequence[TimeModel]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(model.spec.reference for model in models if model.spec.reference))


def recording(data: TimedResponses) -> str:
    """How time-outs, rounding and pauses entered the likelihood."""
    seen = data.observations
    sentences = {
        "Time-outs entered the likelihood as right-censored times.": seen.late.any(),
        "Times were modelled as truncated at the time limit.": seen.truncated.any(),
        f"Times were modelled as rounded {ROUNDINGS[seen.rounds_up]} {seen.tick:.3g}.": seen.tick,
        "Every model had an added class of rare, long, lognormal pauses.": data.pauses,
    }
    return " ".join(sentence for sentence, applies in sentences.items() if applies)
