"""Drawing a world as pixels. The window, the terminal and image files share one camera and one palette."""
