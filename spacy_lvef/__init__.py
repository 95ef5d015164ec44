"""Read left ventricular ejection fraction out of clinical text."""
