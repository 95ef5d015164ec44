"""From results to the output formats."""
