"""One patient: their studies, and the questions asked of them."""
