"""The models of both families by name: their classes, and the bundled ones."""
