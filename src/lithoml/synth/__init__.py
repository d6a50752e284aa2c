"""Can a compound be made? Positive-unlabeled learning on compositions."""
