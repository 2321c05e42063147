import pytest

from fastslow.results.text import p_text


@pytest.mark.parametrize(
    ("p", "text"),
    [(0, "p < .001"), (0.0421, "p = .042"), (0.999, "p = .999"), (0.9996, "p > .999")],
)
def test_a_p_never_prints_as_0_or_1(p, text):
    assert p_text(p) == text
