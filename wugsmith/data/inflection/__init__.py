"""Tables of inflected forms, and their tags."""
