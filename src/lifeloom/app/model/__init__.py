"""Playback, history and editing, with no Qt in them."""
