"""The languages of the world: their names, families and structural features."""
