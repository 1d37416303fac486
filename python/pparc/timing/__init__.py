"""How fast pparc runs on this machine: the work of `pparc bench`."""
