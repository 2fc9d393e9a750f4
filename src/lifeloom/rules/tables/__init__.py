"""Rules that are given as data: Golly's rule files, and Python functions.

`sections` splits a file, and `looks` reads its colours and names. `transitions` reads a `@TABLE`, whose
`cases` are put together out of `nodes` by `expansion`. `trees` reads and writes a `@TREE`, and `functions`
makes one from Python. Each gives a decision `Diagram`, which a `Table` steps as a circuit by `wiring` if it
is small, or else in `stages` of look-ups. A `@TABLE` that is too large to expand becomes a `Matcher`
instead, by `matching`.
"""
