"""Everything that trains. Prediction never imports from here."""
