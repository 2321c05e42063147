"""The names of columns as words, for readers of a report."""

import re
from collections.abc import Collection

WHOLE = {
    "n": "N",
    "p": "p",
    "z": "z",
    "t": "t",
    "f": "F",
    "df": "df",
    "low": "Lower limit",
    "high": "Upper limit",
    "se": "Standard error",
    "error": "Monte Carlo error",
    "p_error": "Monte Carlo error of p",
    "p_method": "Source of p",
    "p_adjusted": "Adjusted p",
    "p_fdr": "p, adjusted for false discovery",
    "fdr_rejected": "Rejected, with false discovery controlled",
    "delta_aic": "AIC above the best",
    "log_ratio": "Log likelihood ratio",
    "d_prime": "d\N{PRIME}",
    "common": "Pairs that test every model",
    "common_rate": "Rate on those pairs",
    "rate_elsewhere": "Rate on other pairs",
}
WORDS = {
    **{word: word.upper() for word in ("aic", "bic", "sd", "se", "rt", "rmsea")},
    "loglik": "log-likelihood",
    "chi2": "\N{GREEK SMALL LETTER CHI}\N{SUPERSCRIPT TWO}",
    **{f"{letter}2": f"{letter.upper()}\N{SUPERSCRIPT TWO}" for letter in "grx"},
    "bf10": "Bayes factor for a difference",
    "bf01": "Bayes factor for no difference",
    "df1": "df of the effect",
    "df2": "df of the error",
    "low": "lower limit",
    "high": "upper limit",
}


def heading(name: str, labels: Collection[str] = ()) -> str:
    """What is not an identifier, or is one of the user's `labels`, stays as it is."""
    if name in labels or not re.fullmatch("[a-z][a-z0-9]*(_[a-z0-9]+)*", name):
        return name
    if name in WHOLE:
        return WHOLE[name]
    first, *rest = (WORDS.get(word, word) for word in name.split("_"))
    if first == "p":
        return f"p ({' '.join(rest)})"
    return " ".join([first[0].upper() + first[1:] if first.isascii() else first, *rest])
