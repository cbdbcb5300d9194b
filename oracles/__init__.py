"""Games enumerated from their definitions, which the notebooks test against. They are not part of the package."""
