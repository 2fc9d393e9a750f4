"""Saying how a search ended: it found results, proved that there are none, gave up or was interrupted."""

import json
import re
from dataclasses import dataclass

from lifeloom.cli.search.options import SearchArguments
from lifeloom.cli.search.problems import Problem
from lifeloom.cli.search.progress import SearchProgress
from lifeloom.cli.search.results import ResultWriter, print_pattern
from lifeloom.cli.streams import print_notice
from lifeloom.runtime.files import as_path
from lifeloom.text import counted

FOUND_STATUS = 0
ABSENT_STATUS = 3
GAVE_UP_STATUS = 4


@dataclass(frozen=True)
class Report:
    """Prints the message for each way in which a search can end, and the last line of `--json`."""

    arguments: SearchArguments
    problem: Problem
    writer: ResultWriter
    progress: SearchProgress

    def found(self, exhausted: bool) -> int:
        """Report the results, and return the exit status. `exhausted` means that no more can be found."""
        sentences = [f"Found {self._described(counted(self.writer.count, self.problem.noun))}."]
        if exhausted:
            sentences.append("It is proved that there are no more.")
        elif self.arguments.smallest:
            sentences.append("No other within these bounds has fewer cells.")
        print_notice(self._conclude("found", sentences, exhausted))
        return FOUND_STATUS

    def absent(self) -> int:
        """Report the proof that there is no result within the bounds, and return the exit status."""
        proof = f"Proved absent: there is no {self._described(self.problem.noun)}."
        print_notice(self._conclude("absent", [proof, self.problem.if_absent], exhausted=True))
        return ABSENT_STATUS

    def gave_up(self, reason: str) -> int:
        """Report that time or memory ran out, and return the exit status."""
        # The library's messages name its keywords, which are options here.
        cause = re.sub(r"`(timeout|memory)`", r"--\1", reason)
        if cause.startswith("gave up "):
            sentence = f"Gave up {cause.removeprefix('gave up ')}."
        else:
            sentence = f"Gave up: {cause}."
        print_notice(self._conclude_unfinished("gave_up", sentence))
        return GAVE_UP_STATUS

    def interrupted(self) -> str:
        """Report what an interrupted search leaves, and return the words to follow "interrupted"."""
        message = self._conclude_unfinished("interrupted", cause="")
        return f"the search. {message}"

    def _conclude_unfinished(self, status: str, cause: str) -> str:
        """Print the longest partial result, and return the message of a search that did not finish."""
        noun, count = self.problem.noun, self.writer.count
        if count:
            found = f"Found {self._described(counted(count, noun))}, and there may be more."
        else:
            found = f"It is not known whether there is any {self._described(noun)}."
        sentences = [cause, found]
        if self.arguments.checkpoint and as_path(self.arguments.checkpoint).exists():
            sentences.append("Run the same command again to resume.")
        partial = self.progress.partial
        if partial and not self.arguments.json:
            print_pattern("The longest partial result, which is not a spaceship:", partial)
        return self._conclude(status, sentences, False, partial.dumps() if partial else None)

    def _conclude(
        self, status: str, sentences: list[str], exhausted: bool, partial_rle: str | None = None
    ) -> str:
        """Return the whole message, and print the last line of JSON if that was asked for."""
        message = " ".join(filter(None, [*sentences, self._saved_files()]))
        if self.arguments.json:
            fields = {
                "status": status,
                "results": self.writer.count,
                "exhausted": exhausted,
                "message": message,
                "partial": partial_rle,
            }
            print(json.dumps(fields), flush=True)
        return message

    def _described(self, noun: str) -> str:
        """Return a noun followed by the search's bounds and its rule."""
        rules = self.problem.rules or f"in the rule {self.problem.setting.rule}"
        return f"{noun} {self.problem.bounds}, {rules}"

    def _saved_files(self) -> str:
        """Return a sentence that names the files that were written, or nothing if there are none."""
        files = self.writer.files
        if len(files) > 1:
            return f"Saved as {len(files):,} files, from {files[0]} to {files[-1]}."
        return f"Saved as {files[0]}." if files else ""
