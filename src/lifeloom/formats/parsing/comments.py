"""Reading and writing the comment lines that hold a pattern's name, author and comments."""

import re

from lifeloom.model.pattern_data import About

_LABELLED = re.compile(r"(name|author)\s*:(.*)", re.IGNORECASE)


def about_from_tags(lines: list[str]) -> About:
    """Return the name, author and comments in `#N`, `#O` and `#C` lines. Any other line is a comment too."""
    found = {"N": "", "O": ""}
    comments = []
    for line in lines:
        tagged = re.fullmatch(r"#(?:([CcDNOno])(?: |$)|(C))?(.*)", line)
        tag, text = ((tagged[1] or "C").upper(), tagged[3]) if tagged else ("C", line)
        if found.get(tag) == "":
            found[tag] = text
        else:
            comments.append(text)
    return About(found["N"], found["O"], tuple(comments))


def format_tags(about: About) -> str:
    """Return a pattern's name, author and comments as `#N`, `#O` and `#C` lines."""
    named = [f"#{tag} {text}" for tag, text in (("N", about.name), ("O", about.author)) if text]
    return "".join(
        line.rstrip() + "\n" for line in [*named, *(f"#C {text}" for text in about.comments)]
    )


def about_from_labels(lines: list[str]) -> About:
    """Return the name, author and comments in lines where `Name:` and `Author:` label the first two."""
    found = {"name": "", "author": ""}
    comments = []
    for line in lines:
        if (labelled := _LABELLED.match(line)) and not found[labelled[1].lower()]:
            found[labelled[1].lower()] = labelled[2]
        else:
            comments.append(line)
    return About(found["name"], found["author"], tuple(comments))


def format_labels(about: About, prefix: str) -> str:
    """Return a pattern's `Name:`, `Author:` and comment lines, each starting with `prefix`."""
    named = [
        f"{label}: {text}"
        for label, text in (("Name", about.name), ("Author", about.author))
        if text
    ]
    return "".join((prefix + line).rstrip() + "\n" for line in [*named, *about.comments])
