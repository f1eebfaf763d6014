"""From a formula to the design: terms, the model frame, coding and columns. Only this stage imports patsy."""
