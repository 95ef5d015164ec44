"""What is behind `io.pandas` and `io.spark`."""
