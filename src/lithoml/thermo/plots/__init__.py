"""Drawing the thermobarometry figures. Only these modules import matplotlib."""
