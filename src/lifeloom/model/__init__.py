"""The internal values that files and engines exchange: cells with their rule, surface and generation."""
