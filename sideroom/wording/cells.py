"""Lining up words whose letters may take two cells of the terminal."""


def cells_in(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def padded(text: str, cells: int) -> str:
    return text + " " * (cells - cells_in(text))
