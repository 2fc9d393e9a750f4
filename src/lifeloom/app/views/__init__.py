"""The Qt widgets of the window.

They never touch a world. Each tab sends jobs to its player, the thread that owns the world, and
draws the scenes (finished pictures and their figures) that the player sends back.
"""
