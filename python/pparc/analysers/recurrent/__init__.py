"""The analyser whose encoder is a small recurrent network."""
