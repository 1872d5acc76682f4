"""A count with its noun, for messages."""


def counted(count: int, one: str, many: str = "") -> str:
    """Such as "1 page" or "2,000 pages". Give `many` where adding an s isn't enough."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"
