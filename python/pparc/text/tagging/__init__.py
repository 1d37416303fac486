"""The part-of-speech tagger, and the hashed features that it shares with the parser."""
