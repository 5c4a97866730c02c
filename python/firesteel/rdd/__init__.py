"""RDDs. The driver keeps their lineage and fuses it into programs, which workers run over the engine's blocks."""
