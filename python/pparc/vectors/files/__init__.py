"""Reading and writing files of word vectors."""
