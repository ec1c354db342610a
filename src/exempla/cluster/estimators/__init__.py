"""The scikit-learn faces of the algorithms."""
