"""Statistics on scores. The problem is always the unit, however many samples it has."""
