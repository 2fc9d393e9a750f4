"""The desktop app: `model` holds its logic and imports no Qt, and `views` shows the model in Qt."""
