"""The model file and the array steps that it is made of. Needs numpy alone."""
