"""From raw text to rows of PPs: the work of `pparc attach`."""
