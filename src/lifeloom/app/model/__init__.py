"""The window's playback, editing, undo and files, written without Qt.

Each tab has a `Workspace`, which holds the world and its history. A `Player` owns the workspace on
a background thread. The window sends commands to that thread through a `PlayerClient`, and gets
back a `Scene` to show for each frame.
"""
