"""The replication of the paper, and the training and scoring of the shipped model."""
