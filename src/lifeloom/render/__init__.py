"""From a world to pixels: one camera and one palette for the window, the terminal and every file."""
