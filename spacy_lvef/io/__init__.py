"""Notes in from a hospital's files and DataFrames; results out in its formats.

`spacy_lvef.io.pandas.extract` and `spacy_lvef.io.spark.extract` are the calls for DataFrames.
"""
