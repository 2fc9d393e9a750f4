"""The desktop app: a model that knows no toolkit, and thin Qt views of it."""
