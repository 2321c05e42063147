"""Draws a model's tree."""

from collections.abc import Sequence

lazy from matplotlib.figure import Figure

from fastslow.data.categories import CATEGORY_NAMES
lazy from fastslow_plugins.split_models.model import SpecModel

#: A node: the path to it ("" for the root), the outcome that it decides, and its formula.
Branch = Sequence[str]
WORDS = {"fast": ("fast", "slow"), "correct": ("right", "wrong")}


def branches(model: SpecModel) -> tuple[Branch, ...]:
    """The root and its two children, or for a scoring rule each response's log weight."""
    choices = model.latent.choices
    if model.spec.log_weight:
        weights = zip(CATEGORY_NAMES, choices[0].log_weights, strict=True)
        return tuple((name, "", str(weight)) for name, weight in weights)
    first = (
        "correct" if any(n.outcome == "fast" and n.depends_on for n in model.spec.nodes) else "fast"
    )
    nodes = []
    for path in ("", *WORDS[first]):
        outcome = first if not path else next(other for other in WORDS if other != first)
        category = next(c for c, name in enumerate(CATEGORY_NAMES) if path in name)
        choice = next(c for c in choices if c.outcome == outcome and c.taken[category] is not None)
        nodes.append((path, outcome, str(choice.log_weights[1])))
    return tuple(nodes)


def draw_tree(nodes: Sequence[Branch], figure: Figure) -> None:
    figure.set_label("How the model gives each response.")
    axes = figure.subplots()
    figure.set_size_inches(7, 3.2)
    axes.set(xlim=(0, 1), ylim=(-0.15, 1.15))
    axes.set_axis_off()

    def box(
        text: str, x: float, y: float, parent: tuple[float, float] | None, edge: str = ""
    ) -> None:
        style = {"boxstyle": "round,pad=0.5", "facecolor": "white", "edgecolor": "C0"}
        axes.text(x, y, text, ha="center", va="center", bbox=style, fontsize=8)
        if parent:
            axes.plot([parent[0], x], [parent[1], y], color="0.5", linewidth=1)
            middle = (parent[0] + x) / 2, (parent[1] + y) / 2
            axes.text(*middle, edge, ha="center", va="center", backgroundcolor="white")

    if not nodes[0][1]:
        box("P(response) is proportional to exp(log weight)", 0.5, 1, None)
        for place, (name, _, weight) in enumerate(nodes):
            box(weight.replace(" + ", "\n+ "), (place + 0.5) / 4, 0, (0.5, 1), name)
        return
    box(f"logit P({WORDS[nodes[0][1]][0]})\n{nodes[0][2]}", 0.5, 1, None)
    for x, (path, outcome, logit) in zip((0.25, 0.75), nodes[1:], strict=True):
        box(f"logit P({WORDS[outcome][0]})\n{logit}", x, 0.5, (0.5, 1), path)
        for shift, word in zip((-0.125, 0.125), WORDS[outcome], strict=True):
            leaf = next(name for name in CATEGORY_NAMES if path in name and word in name)
            box(leaf, x + shift, 0, (x, 0.5), word)
