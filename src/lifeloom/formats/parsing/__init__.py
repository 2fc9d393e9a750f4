"""The parts of parsing that several formats share, and their inverses for writing.

- `row_scanner` reads rows such as `3o$2bo` or `..*`, and `state_letters` reads rows with more states.
- `cell_lists` reads and writes lists of coordinates.
- `blocks_builder` collects cells within the memory limit.
- `comments` reads and writes a pattern's name, author and comments.
- `centring` converts between Golly's coordinates and lifeloom's.
- `passed_over` warns of cells and rules in the parts of a file that are not read.
"""
