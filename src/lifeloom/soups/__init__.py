"""The census: running many random soups, and counting the objects that they leave."""
