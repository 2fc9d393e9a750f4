"""Patterns to and from bytes, one module for each format. The content decides what a file is."""

from lifeloom.formats.reading import read, read_bytes
from lifeloom.formats.writing import FORMATS, encode, format_of, write

__all__ = ["FORMATS", "encode", "format_of", "read", "read_bytes", "write"]
