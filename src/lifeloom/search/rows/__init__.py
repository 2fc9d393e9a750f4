"""The row-by-row search for orthogonal spaceships of a given width and any length.

The idea is David Eppstein's ("Searching for Spaceships", 2000). Take a ship that moves up by k cells in
p generations, and put the rows of all its generations in one sequence, with row y of generation t at
index p * y + k * t. The rule then says that `rows[i - p]`, `rows[i]` and `rows[i + p]` become
`rows[i + k]`. So the rows that can come next depend only on the last 2p rows, which are the search's
state. A ship is a path from the empty state back to the empty state. There are finitely many states, so
a search that never enters a state twice comes to an end.
`breadth_first` says how the ships that share a state with another are then found.

| Word | Its meaning in this package |
|---|---|
| row | One row of one generation, as the bits of a number. A mirrored ship stores its right half. |
| set of rows | A bitset with one bit for each possible row, in one or more 64-bit words. |
| path | The start of a sequence of rows, from the ship's front. Its depth is its number of rows. |
| state | The last rows of a path, which decide how the path can go on. |
| level | The index of a row in one thread's depth-first stack. |

| Module | Its job |
|---|---|
| `problem` | Checks the bounds, orders the rows, and turns a path into a pattern. |
| `tables` | Gives the rows that can lie below two others. |
| `lookahead` | Rejects a row that leaves no choice for later rows. |
| `depth_first` | Extends the paths of the queue. Nearly all the time is spent there. |
| `tree` | Holds the paths, and drops those whose state was seen before. |
| `queue` | Holds the paths of one depth, and how far each has been searched. |
| `breadth_first` | Advances the queue, and prunes it by depth-first rounds when it is full. |
| `slices` | Shares a pass over the queue between threads. |
| `checkpoints` | Saves and restores a search. |
| `running` | Verifies and yields the ships, and attends to the budget, checkpoints and Ctrl-C. |
"""
