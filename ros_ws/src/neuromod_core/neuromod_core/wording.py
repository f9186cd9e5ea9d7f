"""Numbers as people read them, in the terminal and on pages alike."""


def number(figure: float | None) -> str:
    """Return a figure with as many digits as a reader can use."""
    if figure is None or figure != figure:
        return "–"
    return f"{figure:,.0f}" if abs(figure) >= 1000 else f"{figure:.4g}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"
