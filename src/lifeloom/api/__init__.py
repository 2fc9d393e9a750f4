"""The classes that users hold: `World`, `Pattern` and `Grid`, with the options that they share."""
