"""From files and frames to `Trials`: a `Table` of raw `Cells` is laid out by role, and cleaned."""
