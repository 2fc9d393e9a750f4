"""Rules that are given as data: Golly's rule files, and Python functions.

| Module | Its job |
|---|---|
| `table` | `Table`, the rule itself, which chooses how it is stepped |
| `sections`, `appearance`, `icons` | Split a rule file into sections; read its colours, names and icons |
| `transitions` | Parse a `@TABLE` |
| `cases`, `expansion`, `diagram_nodes` | Expand a `@TABLE` into a decision `Diagram` |
| `matcher_builder` | Turn a `@TABLE` that is too large to expand into a `Matcher` |
| `trees`, `functions` | Read and write a `@TREE`; make a `@TREE` from a Python function |
| `circuits` | Turn a small diagram into a circuit. A large one becomes `stages` of look-ups |
"""
