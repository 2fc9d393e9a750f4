"""Running a pattern until it is seen to repeat or to grow steadily, or until the budget is spent."""
