"""How far tdreport's figures are from a known truth. docs/accuracy.md explains the results."""
