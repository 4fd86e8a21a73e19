"""The Health page: its figures, their entries, and the replay of the graph."""
