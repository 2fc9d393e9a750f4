"""What the rest of lifeloom needs from Python and the system: threads, processes, files and notebooks."""
