"""The Qt widgets. They show the frames that the model makes, and send it commands."""
