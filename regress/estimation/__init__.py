"""From the arguments of `fit` to a `Fit`, which is all that a model holds. It has no methods for users."""
