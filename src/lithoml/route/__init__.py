"""From a formula to the furnace: precursors, a reaction, a temperature and an atmosphere."""
