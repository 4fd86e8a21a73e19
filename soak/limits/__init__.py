"""Input past each limit, given to the real program under a cap on memory and time."""
