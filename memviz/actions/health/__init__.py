"""Whether agents can trust a memory, in figures that each know their entries."""
