"""From users' files and frames to `Trials` and `PairTables`.

A source opens as a `Table` of raw `Cells`, a layout gives its columns their roles, and each role's
cells are converted. `parquet_pieces` cuts a log that is too large for memory into parts.
"""

from fastslow.reading.pieces import Piece, parquet_pieces

__all__ = ["Piece", "parquet_pieces"]
