"""The stores that ship with the package, and the contract that they share."""
