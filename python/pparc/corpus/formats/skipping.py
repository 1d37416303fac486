"""What `skip_invalid` means to every reader."""

from pparc.base.errors import InputError, warn


class Skipped:
    """Raises each error or, if invalid input is to be skipped, counts them for one warning."""

    def __init__(self, skip_invalid: bool, unit: str) -> None:
        self._skip_invalid = skip_invalid
        self._unit = unit
        self.first: InputError | None = None
        self.count = 0

    def add(self, error: InputError) -> None:
        if not self._skip_invalid:
            raise error from None
        self.first, self.count = self.first or error, self.count + 1

    def report(self) -> None:
        if self.first is not None:
            warn(f"skipped {self.count:,} of the {self._unit}; the first: {self.first}")
