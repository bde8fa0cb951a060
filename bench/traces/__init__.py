"""Accuracy on real programs' control flow, with the truth from a timing model."""
