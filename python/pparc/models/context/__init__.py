"""The context ranker, a BiLSTM over the whole sentence."""
