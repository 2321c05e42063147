"""The table that ships with the package."""

from fastslow.specs.source import read_yaml
from fastslow_plugins.pairs.tables import PairTable
from fastslow_specs import FOLDER


def example() -> PairTable:
    """Table 1 of Coomans et al. (2016): 18,744 children on 100 x 3000 and 80 x 2.

    Returns:
        The table, which every analysis of pairs takes.

    Example:
        >>> fs.example().counts.reshape(4, 4)
    """
    fields = read_yaml(FOLDER / "papers" / "coomans-table-1.yaml").mapping("The example")
    first, second = (item.text("An item") for item in fields["items"].items("items"))
    rows = [row.items("A row") for row in fields["counts"].items("counts")]
    return PairTable([[count.number("A count") for count in row] for row in rows], (first, second))
